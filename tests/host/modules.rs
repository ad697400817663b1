//! Every shader of the project lowers to a valid module, which asks for no more than it needs.

use vkprintf::frontend::{CompileOptions, compile_file};
use vkprintf::run::{Job, RunOptions};
use vkprintf::{Options, instrument};

use crate::support::{assert_lowers, assert_valid, files_under, glsl, project};

#[test]
fn every_shader_of_the_suite_lowers_to_a_valid_module() {
    let mut options = CompileOptions::default();
    (options.defines, options.include_dirs) =
        (vec!["SCALE=1u".into()], vec![project("shaders/suite/languages/include")]);
    let mut count = 0;
    for path in files_under(&project("shaders")) {
        let name = path.to_str().unwrap();
        if ["/data/", "/include/", "/error.", "past_limit"].iter().any(|part| name.contains(part)) {
            continue;
        }
        let words = compile_file(&path, &options).unwrap().spirv;
        assert_lowers(&words, name);
        if !name.contains("cannot_bind") {
            let mut options = RunOptions::default();
            options.reserve_by_subgroup = true;
            assert_valid(&Job::new(&words, &options).unwrap().lowered().spirv, name);
        }
        count += 1;
    }
    assert!(count > 250);
}

#[test]
fn an_abort_asks_for_no_8_bit_integers_and_only_what_it_needs() {
    let lowered = instrument(&glsl("void main() { abortEXT(\"x %u\", 1u); }"), &Options::default()).unwrap();
    assert_eq!(Vec::from_iter(lowered.requirements.features), ["bufferDeviceAddress"]);
}
