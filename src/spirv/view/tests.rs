//! The expected words are the specification's.

use super::*;
use crate::spirv::string_words;

fn raw(op: Op, operands: &[u32]) -> Instruction {
    Instruction { operands: operands.into(), ..Instruction::effect(op) }
}

#[test]
fn a_store_states_only_the_memory_operands_that_it_has() {
    let store = |access| Instruction::effect(Store { pointer: Id(7), value: Id(8), access });
    assert_eq!(store(Access::default()), raw(Op::Store, &[7, 8]));
    assert_eq!(store(Access { non_private: true, ..Access::default() }), raw(Op::Store, &[7, 8, 0x20]));
    let all = Access { alignment: Some(4), volatile: true, non_private: true };
    assert_eq!(store(all), raw(Op::Store, &[7, 8, 0x23, 4]));
    assert_eq!(Store::of(&store(all)).unwrap().access, all);
}

#[test]
fn a_compare_exchange_has_its_value_one_word_later() {
    let add = Atomic::of(&raw(Op::AtomicIAdd, &[1, 2, 3, 4])).unwrap();
    assert_eq!((add.value, add.comparator), (Some(Id(4)), None));
    let swap = Atomic::of(&raw(Op::AtomicCompareExchange, &[1, 2, 3, 4, 5, 6])).unwrap();
    assert_eq!((swap.value, swap.comparator), (Some(Id(5)), Some(Id(6))));
}

#[test]
fn only_a_pointer_chain_has_an_element() {
    let (plain, moved) = (raw(Op::InBoundsAccessChain, &[1, 2, 3]), raw(Op::PtrAccessChain, &[1, 2, 3]));
    let (plain, moved) = (AccessChain::of(&plain).unwrap(), AccessChain::of(&moved).unwrap());
    assert_eq!((plain.element, plain.indices), (None, &[Id(2), Id(3)][..]));
    assert_eq!((moved.element, moved.indices), (Some(Id(2)), &[Id(3)][..]));
}

#[test]
fn operands_go_on_after_a_string_that_fills_its_words() {
    let instruction = raw(Op::EntryPoint, &[&[5, 9][..], &string_words("main"), &[11, 12]].concat());
    let entry = EntryPoint::of(&instruction).unwrap();
    assert_eq!((entry.name.to_string(), entry.interface), ("main".into(), &[Id(11), Id(12)][..]));
}

#[test]
fn a_wide_switch_has_two_words_to_a_value() {
    let instruction = raw(Op::Switch, &[1, 2, 3, 4, 5, 6, 7, 8]);
    let cases = |is_wide| Switch::of(&instruction).unwrap().cases(is_wide).collect::<Vec<_>>();
    assert_eq!(cases(false), [(3, Id(4)), (5, Id(6)), (7, Id(8))]);
    assert_eq!(cases(true), [(4 << 32 | 3, Id(5)), (7 << 32 | 6, Id(8))]);
}

#[test]
fn an_instruction_that_is_cut_short_reads_as_zeros() {
    assert_eq!(Store::of(&raw(Op::Store, &[7])).unwrap().value, Id::NONE);
    assert_eq!(
        Phi::of(&raw(Op::Phi, &[1, 2, 3])).unwrap().incoming,
        [Incoming { value: Id(1), parent: Id(2) }]
    );
    assert!(Load::of(&raw(Op::Store, &[7, 8])).is_none());
}

#[test]
fn the_operands_of_a_tensors_mask_are_ids() {
    // A pointer, an object, a layout, no memory access, and the mask for a view and a decoding function.
    let mut load = Instruction::effect(Op::CooperativeMatrixLoadTensorNV);
    load.operands.extend([5, 6, 7, 0, 3, 8, 9]);
    assert!(load.ids().eq([5, 6, 7, 8, 9].map(Id)));
}
