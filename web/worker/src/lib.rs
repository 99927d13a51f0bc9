//! What the page's Web Worker runs. Each answer is JSON with its sentences ready, cut to what a page can show, so
//! that the page itself needs none of this code.

mod hunter;
mod session;
mod summary;
