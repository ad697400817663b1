//! Mends what splitting a block into pieces breaks: phis, loop headers and sampled images.

use rustc_hash::FxHashMap;

use super::{Block, Shader};
use crate::spirv::view::{self, Incoming};
use crate::spirv::{Id, Instruction, Op};

/// `pieces` were one block, whose label the first keeps and whose ending the last has.
/// Returns the label of the piece that now holds the original terminator.
pub fn mend(shader: &mut Shader, pieces: &mut Vec<Block>) -> Id {
    remake_sampled_images(shader, pieces);
    let last = pieces.last().expect("a split block has pieces");
    match last.merge().map(Instruction::op) {
        Some(Op::LoopMerge) => restore_loop_header(shader, pieces),
        _ => last.label,
    }
}

pub fn rename_phi_parents(block: &mut Block, rename: impl Fn(Id) -> Option<Id>) {
    for instruction in &mut block.body {
        let Some(phi) = view::Phi::of(instruction) else { continue };
        let renamed = |&one: &Incoming| Incoming { parent: rename(one.parent).unwrap_or(one.parent), ..one };
        let incoming: Vec<Incoming> = phi.incoming.iter().map(renamed).collect();
        instruction.set(view::Phi { incoming: &incoming });
    }
}

/// A sampled image may be used only in the block that makes it, so a later piece makes its own.
fn remake_sampled_images(shader: &mut Shader, pieces: &mut [Block]) {
    let mut made_earlier: FxHashMap<Id, Instruction> = FxHashMap::default();
    for piece in pieces {
        let is_sampled_image = |one: &&Instruction| one.op() == Op::SampledImage;
        let made_here: Vec<Instruction> = piece.body.iter().filter(is_sampled_image).cloned().collect();
        if !made_earlier.is_empty() {
            for mut instruction in std::mem::take(&mut piece.body) {
                instruction.map_ids(|used| {
                    let Some(original) = made_earlier.get(&used) else { return used };
                    let copy = copy_sampled_image(shader, original);
                    let result = copy.result;
                    piece.body.push(copy);
                    result
                });
                piece.body.push(instruction);
            }
        }
        made_earlier.extend(made_here.into_iter().map(|one| (one.result, one)));
    }
}

fn copy_sampled_image(shader: &mut Shader, original: &Instruction) -> Instruction {
    let copy = shader.copy(original);
    shader.annotations.copy_non_uniform(original.result, copy.result);
    copy
}

/// The back edge targets the first piece, so `OpLoopMerge` must return there from the last.
/// Returns the label of the piece that now holds the original terminator.
fn restore_loop_header(shader: &mut Shader, pieces: &mut Vec<Block>) -> Id {
    let header = pieces[0].label;
    let last = pieces.last_mut().expect("a split block has pieces");
    let mut loop_merge = last.body.remove(last.ending());
    let original = loop_merge.clone();
    let declared = view::LoopMerge::of(&original).expect("the last piece opens a loop");
    let terminator = last.body.pop().expect("a merge instruction precedes a terminator");
    let stays_inside = |target: Id| target != declared.merge && target != declared.continuing;
    let forks_inside = view::BranchIf::of(&terminator)
        .is_some_and(|branch| stays_inside(branch.then) && stays_inside(branch.otherwise));

    let mut end = last.label;
    if declared.continuing == header {
        // A loop of one block was its own continue target, and now needs one.
        end = shader.ids.fresh();
        loop_merge.set(view::LoopMerge { continuing: end, ..declared });
        last.body.push(Instruction::effect(view::Branch { target: end }));
        pieces.push(Block::new(end, vec![terminator]));
    } else if forks_inside {
        // Only a header may fork without a selection merge of its own.
        let unreached = shader.ids.fresh();
        last.body.push(Instruction::effect(view::SelectionMerge { merge: unreached, control: 0 }));
        last.body.push(terminator);
        pieces.push(Block::new(unreached, vec![Instruction::effect(Op::Unreachable)]));
    } else {
        last.body.push(terminator);
    }

    // The header keeps its phis and gains the merge. Its code moves to a block of its own.
    let body_label = shader.ids.fresh();
    let first = &mut pieces[0];
    let code = first.body.split_off(first.opening());
    first.body.push(loop_merge);
    first.body.push(Instruction::effect(view::Branch { target: body_label }));
    pieces.insert(1, Block::new(body_label, code));
    for piece in &mut pieces[1..] {
        rename_phi_parents(piece, |parent| (parent == header).then_some(body_label));
    }
    end
}
