use crate::run::resolve::testing::{compute, memory, refusal, resolved, with_values};
use crate::run::{RunOptions, Series};

const THREE: &str = "layout(local_size_x = 64) in; layout(push_constant) uniform P { uint pad, k; } p;
    layout(binding = 0) buffer A { uint v[]; } a; layout(binding = 1) buffer B { uint v[]; } b;
    layout(binding = 2) buffer C { uint v[]; } c; void main() { a.v[0] = b.v[0] + c.v[0] + p.k; }";

fn pairs(names: &[(&str, &str)]) -> Vec<(String, String)> {
    names.iter().map(|&(first, second)| (first.into(), second.into())).collect()
}

#[test]
fn an_array_has_its_values_length_or_else_an_element_for_each_invocation() {
    let run = resolved(
        vec![compute(THREE)],
        &RunOptions { groups: Some([100, 1, 1]), ..with_values(&["a=1,2,3"]) },
    );
    assert_eq!((memory(&run, "a").size, memory(&run, "b").size), (3 * 4, 6400 * 4));
    assert_eq!(memory(&run, "a").bytes[..], *bytemuck::cast_slice::<u32, u8>(&[1, 2, 3]));
}

#[test]
fn a_swap_gives_its_partner_its_size_and_a_chain_of_three_comes_round_in_three_steps() {
    let options = RunOptions { swaps: pairs(&[("a", "b"), ("b", "c")]), ..with_values(&["a=1,2,3"]) };
    let run = resolved(vec![compute(THREE)], &options);
    assert_eq!((memory(&run, "c").size, run.arrangements.len()), (12, 3));

    let options = RunOptions { swaps: pairs(&[("a", "b")]), ..with_values(&["a=1,2,3", "b=1,2"]) };
    assert!(refusal(vec![compute(THREE)], &options).contains("`a` has 3 elements, but `b` has 2"));
}

#[test]
fn a_series_sets_the_steps_and_must_fit_its_scalar() {
    let each = |range| RunOptions { each: vec![("k".into(), Series::Range(range))], ..RunOptions::default() };
    let run = resolved(vec![compute(THREE)], &each(5..8));
    assert_eq!((run.steps, run.varied[0].offset, run.varied[0].bits(2)), (3, 4, 7));
    assert!(refusal(vec![compute(THREE)], &each(-1..8)).contains("-1 does not fit"));
}
