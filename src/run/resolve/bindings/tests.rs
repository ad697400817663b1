use crate::run::resolve::testing::{compute, descriptors, refusal, resolved};
use crate::run::{Pass, RunOptions};

fn writing(binding: u32, ty: &str, name: &str) -> Pass {
    compute(&format!(
        "layout(binding = {binding}) buffer B {{ {ty} {name}[]; }}; void main() {{ {name}[0]++; }}"
    ))
}

#[test]
fn passes_share_by_name_and_not_by_binding() {
    let passes = vec![writing(0, "uint", "a"), writing(5, "uint", "a"), writing(0, "uint", "b")];
    let run = resolved(passes, &RunOptions::default());
    assert_eq!(descriptors(&run, 0), descriptors(&run, 1));
    assert_ne!(descriptors(&run, 0), descriptors(&run, 2));
}

#[test]
fn namesakes_of_two_types_are_refused_unless_they_are_bound_apart() {
    let passes = || vec![writing(0, "uint", "a"), writing(0, "float", "a")];
    assert!(refusal(passes(), &RunOptions::default()).contains("`a` has two layouts"));
    let mut apart = passes();
    apart[1].bind.push(("a".into(), "other".into()));
    let run = resolved(apart, &RunOptions::default());
    assert_ne!(descriptors(&run, 0), descriptors(&run, 1));
}

#[test]
fn two_blocks_at_one_binding_are_views_of_one_buffer() {
    let source = "layout(binding = 0) buffer A { uint a[]; }; layout(binding = 0) buffer B { float b[]; };
        void main() { b[1] = float(a[0]); }";
    assert_eq!(descriptors(&resolved(vec![compute(source)], &RunOptions::default()), 0).len(), 1);
}

#[test]
fn a_samplers_own_words_outrank_those_for_all() {
    let source = "layout(binding = 0) uniform sampler2D t; layout(binding = 1) buffer B { vec4 v; };
        void main() { v = textureLod(t, vec2(0), 0.0); }";
    let options =
        RunOptions { samplers: vec!["t=mirror".into(), "linear,repeat".into()], ..RunOptions::default() };
    let run = resolved(vec![compute(source)], &options);
    let sampler =
        run.passes[0].bound.bindings.iter().find_map(|binding| binding.elements[0].sampler).unwrap();
    let mirrored = [ash::vk::SamplerAddressMode::MIRRORED_REPEAT.as_raw(); 3];
    assert_eq!((sampler.is_linear(), sampler.address_modes), (true, mirrored));
}
