//! A moment of a run as plain shapes and labels. The page, the embedded figure and the SVG export all draw it.

mod shape;

pub use shape::*;
