#![allow(dead_code, unused_imports)]
mod catalog;
mod domain;
mod embedding;
mod starter;
mod store;
fn main() {}
