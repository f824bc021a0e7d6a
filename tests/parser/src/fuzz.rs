#![no_main]

#[path = "../../../src/document"]
mod document {
    pub mod yaml_positions;
}
#[path = "../../../src/hcl/mod.rs"]
mod hcl;
#[path = "../../../src/model/mod.rs"]
mod model;
#[path = "../../../src/provider/mod.rs"]
mod provider;

#[path = "../../../src/hcl/tests/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|text: &str| invariants::check(text));
