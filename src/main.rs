#![allow(dead_code, unused_imports)]
mod catalog;
mod domain;
mod embedding;
mod rider;
mod starter;
mod store;
fn main() {}
