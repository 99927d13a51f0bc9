//! The wasm behind `<isr-lab>` and the npm package. Only the scripts in js/ call it; js/api.d.ts is the public API.

mod announcer;
mod figure;
mod handle;
mod headless;
mod question;
mod slot;
mod values;
