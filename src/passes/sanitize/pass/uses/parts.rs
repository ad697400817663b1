//! Which parts of a vector or a struct come to use. Compilers load a whole where the author wants a part.

use super::{MOST_STEPS, Uses, moves_components};
use crate::ir::Shader;
use crate::ir::parts::TypeInfo;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

struct Search<'a> {
    uses: &'a Uses,
    shader: &'a Shader,
    steps_left: u32,
}

impl Uses {
    /// A vector's components or a struct's members, as bits. None if all may be.
    pub fn parts_used(&self, shader: &Shader, value: Id) -> Option<u32> {
        let count = match shader.types().info(shader.types().of(value)) {
            TypeInfo::Vector { count, .. } => count as usize,
            TypeInfo::Struct(members) => members.len(),
            _ => return None,
        };
        (count <= u32::BITS as usize)
            .then(|| Search { uses: self, shader, steps_left: MOST_STEPS }.of_value(value))?
    }
}

fn bit(part: u32) -> Option<u32> {
    1_u32.checked_shl(part)
}

impl Search<'_> {
    fn of_value(&mut self, value: Id) -> Option<u32> {
        self.uses.users(value).try_fold(0, |used, user| Some(used | self.by_user(value, user)?))
    }

    fn by_user(&mut self, value: Id, user: &Instruction) -> Option<u32> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let count_of = |value: Id| self.shader.types().shape_of(value).map(|(_, count)| count);
        match user.view() {
            View::Extract(extract) => {
                let part = *extract.indices.first()?;
                // Between two layouts, a struct is copied member by member.
                let of_copy = self.copy_of_member(user.result, part).and_then(|copy| self.of_variable(copy));
                Some(bit(part)? & of_copy.unwrap_or(u32::MAX))
            }
            View::Shuffle(view::Shuffle { first, second, components }) => {
                let first_count = count_of(first)?;
                let own =
                    components.iter().filter_map(|&component| match component.checked_sub(first_count) {
                        Some(own) => (second == value).then_some(own),
                        None => (first == value).then_some(component),
                    });
                Some(own.filter_map(bit).fold(0, |used, more| used | more))
            }
            View::Store(store) => self.of_variable(store.pointer),
            _ if matches!(user.op(), Op::CopyObject | Op::CopyLogical) => self.of_value(user.result),
            _ => {
                let keeps_components = user.is_arithmetic()
                    && !moves_components(user)
                    && count_of(value)? == count_of(user.result)?;
                keeps_components.then(|| self.of_value(user.result))?
            }
        }
    }

    fn of_variable(&mut self, variable: Id) -> Option<u32> {
        self.uses.definition(variable).filter(|one| one.op() == Op::Variable)?;
        let mut used = 0;
        for user in self.uses.users(variable) {
            self.steps_left = self.steps_left.checked_sub(1)?;
            used |= match user.view() {
                View::Store(_) => 0,
                View::Load(_) => self.of_value(user.result)?,
                View::AccessChain(_) if self.uses.users(user.result).all(|one| one.op() == Op::Store) => 0,
                View::AccessChain(chain) => {
                    bit(self.shader.constants().bits(*chain.indices.first()?)? as u32)?
                }
                _ => return None,
            };
        }
        Some(used)
    }

    /// The variable whose same member gets this one, if that is all that is done with it.
    fn copy_of_member(&self, member: Id, part: u32) -> Option<Id> {
        let mut users = self.uses.users(member);
        let store = view::Store::of(users.next()?).filter(|_| users.next().is_none())?;
        let chain = view::AccessChain::of(self.uses.definition(store.pointer)?)?;
        let is_same =
            matches!(*chain.indices, [index] if self.shader.constants().bits(index) == Some(part.into()));
        is_same.then_some(chain.base)
    }
}
