//! Whether a value may be thrown away unseen.
//!
//! Both sides of a select are worked out, so sound code divides by zero or reads past an end on the
//! side that it does not choose. A fault there counts only once its side has been chosen.

use super::{MOST_STEPS, Position, Uses, moves_components};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

const MOST_GATES: usize = 4;

/// One way for a value to come to use: through these choices, of which `last` is the last.
#[derive(Clone, PartialEq)]
pub struct Gate {
    pub last: Id,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    pub condition: Id,
    /// What the condition must be.
    pub wanted: bool,
    /// Whether each component of the condition chooses the same component of the value.
    pub is_by_component: bool,
}

/// A search for gates, on its way from one use to the next.
#[derive(Clone)]
struct Trail {
    /// Where the fault or the latest choice stands. All that a gate needs is known there.
    start: Position,
    choices: Vec<Choice>,
    keeps_components: bool,
}

impl Uses {
    /// Every way for a value to come to use, if each passes a choice. None if any does not.
    pub fn gates(&self, value: Id) -> Option<Vec<Gate>> {
        let trail =
            Trail { start: *self.definitions.get(&value)?, choices: Vec::new(), keeps_components: true };
        let (mut gates, mut steps_left) = (Vec::new(), MOST_STEPS);
        self.follow(value, &trail, &mut gates, &mut steps_left)?;
        (1..=MOST_GATES).contains(&gates.len()).then_some(gates)
    }

    fn follow(&self, value: Id, trail: &Trail, gates: &mut Vec<Gate>, steps_left: &mut u32) -> Option<()> {
        for &position in self.positions(value) {
            *steps_left = steps_left.checked_sub(1)?;
            let user = self.at(position);
            if let Some((condition, wanted)) = choice_of(user, value) {
                self.precedes(trail.start, position).then_some(())?;
                let choice = Choice { condition, wanted, is_by_component: trail.keeps_components };
                let trail =
                    Trail { start: position, choices: [&trail.choices[..], &[choice]].concat(), ..*trail };
                let mut later = Vec::new();
                if self.follow(user.result, &trail, &mut later, steps_left).is_none() || later.is_empty() {
                    later = vec![Gate { last: user.result, choices: trail.choices }];
                }
                later.retain(|gate| !gates.contains(gate));
                gates.append(&mut later);
            } else if let Some(store) = view::Store::of(user).filter(|store| store.value == value) {
                for load in self.loads_of(store.pointer, position)? {
                    self.follow(load, trail, gates, steps_left)?;
                }
            } else {
                self.only_computes(user).then_some(())?;
                let keeps_components = trail.keeps_components && !moves_components(user);
                self.follow(user.result, &Trail { keeps_components, ..trail.clone() }, gates, steps_left)?;
            }
        }
        Some(())
    }

    /// The loads that may give what a store has put in a local variable, where that is plain to see.
    fn loads_of(&self, variable: Id, store: Position) -> Option<Vec<Id>> {
        let positions = self.whole_variables.contains(&variable).then(|| self.positions(variable))?;
        let is_store = |&position: &Position| self.at(position).op() == Op::Store;
        let later = positions[positions.partition_point(|&position| position <= store)..].iter();
        let later_in_block = later.take_while(|(block, _)| *block == store.0);
        let reached: Vec<&Position> = if later_in_block.clone().any(is_store) {
            later_in_block.take_while(|position| !is_store(position)).collect()
        } else {
            positions.iter().filter(|position| !is_store(position)).take(MOST_STEPS as usize + 1).collect()
        };
        (reached.len() <= MOST_STEPS as usize)
            .then(|| reached.into_iter().map(|&one| self.at(one).result).collect())
    }

    fn only_computes(&self, one: &Instruction) -> bool {
        one.is_arithmetic()
            || one.is_of_set(&self.math_sets)
            || matches!(one.view(), View::AccessChain(_) | View::Load(_))
    }
}

/// The condition under which an instruction heeds `value`. Compilers drop the branch of an `&&` or
/// an `||` whose right side is cheap, so those choose too.
fn choice_of(user: &Instruction, value: Id) -> Option<(Id, bool)> {
    let operands: Vec<Id> = user.ids().collect();
    match (user.op(), &operands[..]) {
        (Op::Select, &[condition, then, otherwise]) if condition != value && then != otherwise => {
            Some((condition, then == value))
        }
        (Op::LogicalAnd, &[left, _]) if left != value => Some((left, true)),
        (Op::LogicalOr, &[left, _]) if left != value => Some((left, false)),
        _ => None,
    }
}
