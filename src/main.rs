#![allow(dead_code, unused_imports)]
mod domain;
mod store;
fn main() {}
