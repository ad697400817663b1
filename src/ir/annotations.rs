//! An index of a shader's names and decorations, as they are when it is made.

use rustc_hash::FxHashMap;

use super::{Section, Shader};
use crate::spirv::{Decoration, Id, Op};

/// An id, or one member of a struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(pub Id, pub Option<u32>);

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self(id, None)
    }
}

impl From<(Id, usize)> for Target {
    fn from((ty, member): (Id, usize)) -> Self {
        Self(ty, Some(member as u32))
    }
}

#[derive(Default)]
pub struct Annotations {
    names: FxHashMap<Target, String>,
    /// Each decoration's number and first parameter.
    decorations: FxHashMap<Target, Vec<(u32, u32)>>,
}

impl Annotations {
    pub fn new(shader: &Shader) -> Self {
        let mut index = Self::default();
        for one in shader.section(Section::Names).iter().chain(shader.section(Section::Annotations)) {
            let (whole, member) = (Target(one.id(0), None), Target(one.id(0), Some(one.word(1))));
            match one.op() {
                Op::Name => drop(index.names.insert(whole, one.text(1))),
                Op::MemberName => drop(index.names.insert(member, one.text(2))),
                Op::Decorate | Op::DecorateId => index.add(whole, (one.word(1), one.word(2))),
                Op::MemberDecorate => index.add(member, (one.word(2), one.word(3))),
                Op::GroupDecorate => one.ids_from(1).for_each(|id| index.copy(whole, id.into())),
                Op::GroupMemberDecorate => {
                    for pair in one.words_from(1).chunks_exact(2) {
                        index.copy(whole, Target(Id(pair[0]), Some(pair[1])));
                    }
                }
                _ => {}
            }
        }
        index
    }

    fn add(&mut self, target: Target, decoration: (u32, u32)) {
        let known = self.decorations.entry(target).or_default();
        if known.iter().all(|(number, _)| *number != decoration.0)
            && Decoration::from_u32(decoration.0).is_some()
        {
            known.push(decoration);
        }
    }

    fn copy(&mut self, group: Target, target: Target) {
        for decoration in self.decorations.get(&group).cloned().unwrap_or_default() {
            self.add(target, decoration);
        }
    }

    /// The name, unless it is absent or empty.
    pub fn name(&self, target: impl Into<Target>) -> Option<&str> {
        self.names.get(&target.into()).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn all(&self, target: impl Into<Target>) -> &[(u32, u32)] {
        self.decorations.get(&target.into()).map_or(&[], Vec::as_slice)
    }

    /// A decoration's first parameter, which is 0 if it has none.
    pub fn get(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.all(target).iter().find(|(number, _)| *number == decoration as u32).map(|(_, value)| *value)
    }

    pub fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.get(target, decoration).is_some()
    }

    /// The descriptor set and binding of a variable.
    pub fn binding(&self, variable: Id) -> Option<(u32, u32)> {
        Some((
            self.get(variable, Decoration::DescriptorSet).unwrap_or(0),
            self.get(variable, Decoration::Binding)?,
        ))
    }

    /// Whether a struct is only the wrapper that a compiler puts around a buffer's contents.
    pub fn is_wrapper(&self, ty: Id, members: &[u32]) -> bool {
        let is_generated = |name: &str| name.starts_with("_MatrixStorage_") || name.starts_with("_Array_");
        members.len() == 1
            && (self.name((ty, 0)).is_none_or(|name| matches!(name, "__member0" | "@data" | "@count"))
                || self.name(ty).is_some_and(is_generated))
    }
}
