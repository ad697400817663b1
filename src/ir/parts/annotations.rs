//! Names and decorations, with an index from what they annotate.

use rustc_hash::{FxHashMap, FxHashSet};

use super::remove_from;
use crate::spirv::view::{self, Enumerant, Text, View};
use crate::spirv::{Decoration, Id, Instruction, string_words};

/// An id, or one member of a struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Annotated {
    pub id: Id,
    pub member: Option<u32>,
}

impl From<Id> for Annotated {
    fn from(id: Id) -> Self {
        Self { id, member: None }
    }
}

impl From<(Id, usize)> for Annotated {
    fn from((id, member): (Id, usize)) -> Self {
        Self::member(id, member as u32)
    }
}

impl Annotated {
    fn member(id: Id, member: u32) -> Self {
        Self { id, member: Some(member) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotations {
    names: Vec<Instruction>,
    processes: Vec<Instruction>,
    decorations: Vec<Instruction>,
    index: Index,
}

impl Annotations {
    pub(in crate::ir) fn new(
        names: Vec<Instruction>,
        processes: Vec<Instruction>,
        decorations: Vec<Instruction>,
    ) -> Self {
        let index = Index::of(&names, &decorations);
        Self { names, processes, decorations, index }
    }

    pub(in crate::ir) fn sections(&self) -> [&[Instruction]; 3] {
        [&self.names, &self.processes, &self.decorations]
    }

    pub fn remove_where(&mut self, unwanted: impl Fn(&Instruction) -> bool) -> bool {
        let removed = remove_from([&mut self.names, &mut self.processes, &mut self.decorations], unwanted);
        if removed {
            self.index = Index::of(&self.names, &self.decorations);
        }
        removed
    }

    /// Takes ids out of every decoration group, and says whether any was in one.
    pub(in crate::ir) fn remove_from_groups(&mut self, ids: &FxHashSet<Id>) -> bool {
        let mut removed = false;
        for decoration in &mut self.decorations {
            if let Some(smaller) = group_without(decoration, ids).filter(|smaller| smaller != decoration) {
                *decoration = smaller;
                removed = true;
            }
        }
        if removed {
            self.index = Index::of(&self.names, &self.decorations);
        }
        removed
    }

    /// The name, unless it is absent or empty.
    pub fn name(&self, target: impl Into<Annotated>) -> Option<&str> {
        self.index.names.get(&target.into()).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The ids that have an `OpName`, in the module's order.
    pub fn named_ids(&self) -> impl Iterator<Item = Id> {
        self.names.iter().filter_map(view::Name::of).map(|name| name.target)
    }

    pub fn set_name(&mut self, target: Id, name: &str) {
        let words = string_words(name);
        let name = Instruction::effect(view::Name { target, text: Text::new(&words) });
        self.index.note(&name);
        self.names.push(name);
    }

    /// Gives a type the name of another, and its members the names of the other's.
    #[cfg(feature = "frontend")]
    pub fn copy_names(&mut self, from: Id, to: Id) {
        let mut copies: Vec<Instruction> =
            self.names.iter().filter(|one| one.annotated() == Some(from)).cloned().collect();
        for copy in &mut copies {
            copy.map_ids(|_| to);
            self.index.note(copy);
        }
        self.names.extend(copies);
    }

    /// Each of a target's decorations that the grammar knows, with its first parameter or 0.
    pub fn all(&self, target: impl Into<Annotated>) -> &[(Decoration, u32)] {
        self.index.decorations.get(&target.into()).map_or(&[], Vec::as_slice)
    }

    /// A decoration's first parameter, which is 0 if it has none.
    pub fn get(&self, target: impl Into<Annotated>, decoration: Decoration) -> Option<u32> {
        self.all(target).iter().find(|(kind, _)| *kind == decoration).map(|(_, value)| *value)
    }

    pub fn has(&self, target: impl Into<Annotated>, decoration: Decoration) -> bool {
        self.get(target, decoration).is_some()
    }

    /// The first parameter of a decoration on every target that has it, in no order.
    pub fn values_of(&self, decoration: Decoration) -> impl Iterator<Item = u32> {
        self.index.decorations.keys().filter_map(move |&target| self.get(target, decoration))
    }

    pub fn decorate(&mut self, target: impl Into<Annotated>, decoration: Decoration, parameters: &[u32]) {
        let (Annotated { id, member }, decoration) = (target.into(), decoration.into());
        let instruction = match member {
            None => Instruction::effect(view::Decorate { target: id, decoration, parameters }),
            Some(member) => {
                Instruction::effect(view::MemberDecorate { ty: id, member, decoration, parameters })
            }
        };
        self.index.note(&instruction);
        self.decorations.push(instruction);
    }

    /// Marks a value that stands in for another as non-uniform, if that one is.
    pub fn copy_non_uniform(&mut self, from: Id, to: Id) {
        if self.has(from, Decoration::NonUniform) {
            self.decorate(to, Decoration::NonUniform, &[]);
        }
    }

    /// The descriptor set and binding of a variable.
    pub fn binding(&self, variable: Id) -> Option<(u32, u32)> {
        let set = self.get(variable, Decoration::DescriptorSet).unwrap_or(0);
        let binding = self.get(variable, Decoration::Binding)?;
        Some((set, binding))
    }

    pub fn set_binding(&mut self, variable: Id, (set, binding): (u32, u32)) {
        self.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.decorate(variable, Decoration::Binding, &[binding]);
    }

    /// Whether a struct is only the wrapper that a compiler puts around a buffer's contents.
    pub fn is_wrapper(&self, ty: Id, members: &[Id]) -> bool {
        let member_is_made_up =
            self.name((ty, 0)).is_none_or(|name| matches!(name, "__member0" | "@data" | "@count"));
        let type_is_made_up = self
            .name(ty)
            .is_some_and(|name| name.starts_with("_MatrixStorage_") || name.starts_with("_Array_"));
        members.len() == 1 && (member_is_made_up || type_is_made_up)
    }
}

/// None for an instruction that applies no group.
fn group_without(decoration: &Instruction, ids: &FxHashSet<Id>) -> Option<Instruction> {
    match decoration.view() {
        View::GroupDecorate(view::GroupDecorate { group, targets }) => {
            let mut targets = targets.to_vec();
            targets.retain(|target| !ids.contains(target));
            Some(Instruction::effect(view::GroupDecorate { group, targets: &targets }))
        }
        View::GroupMemberDecorate(view::GroupMemberDecorate { group, members }) => {
            let mut members = members.to_vec();
            members.retain(|member| !ids.contains(&member.ty));
            Some(Instruction::effect(view::GroupMemberDecorate { group, members: &members }))
        }
        _ => None,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Index {
    names: FxHashMap<Annotated, String>,
    decorations: FxHashMap<Annotated, Vec<(Decoration, u32)>>,
}

impl Index {
    fn of(names: &[Instruction], decorations: &[Instruction]) -> Self {
        let mut index = Self::default();
        for instruction in names.iter().chain(decorations) {
            index.note(instruction);
        }
        index
    }

    fn note(&mut self, instruction: &Instruction) {
        match instruction.view() {
            View::Name(name) => {
                self.names.insert(name.target.into(), name.text.to_string());
            }
            View::MemberName(name) => {
                self.names.insert(Annotated::member(name.ty, name.member), name.text.to_string());
            }
            View::Decorate(one) => self.note_decoration(one.target.into(), one.decoration, one.parameters),
            View::MemberDecorate(one) => {
                self.note_decoration(Annotated::member(one.ty, one.member), one.decoration, one.parameters);
            }
            View::GroupDecorate(view::GroupDecorate { group, targets }) => {
                for &target in targets {
                    self.note_group(group, target.into());
                }
            }
            View::GroupMemberDecorate(view::GroupMemberDecorate { group, members }) => {
                for member in members {
                    self.note_group(group, Annotated::member(member.ty, member.index));
                }
            }
            _ => {}
        }
    }

    /// Of two decorations of one kind, the first counts.
    fn note_decoration(&mut self, target: Annotated, decoration: Enumerant<Decoration>, parameters: &[u32]) {
        let Some(decoration) = decoration.known() else { return };
        let known = self.decorations.entry(target).or_default();
        if known.iter().all(|(kind, _)| *kind != decoration) {
            known.push((decoration, parameters.first().copied().unwrap_or(0)));
        }
    }

    fn note_group(&mut self, group: Id, target: Annotated) {
        let of_group = self.decorations.get(&group.into()).cloned().unwrap_or_default();
        for (decoration, value) in of_group {
            self.note_decoration(target, decoration.into(), &[value]);
        }
    }
}
