//! What is defined outside functions: imports, strings, types, constants and variables.
//!
//! [`Types`](super::Types) and [`Constants`](super::Constants) read these, and
//! [`Declare`](super::Declare) adds to them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{IdTable, remove_from};
use crate::spirv::view::{self, View};
use crate::spirv::{DEBUG_PRINTF_SET, Id, Instruction, Op, StorageClass};

/// A global variable.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub id: Id,
    /// None if it is newer than the grammar.
    pub class: Option<StorageClass>,
}

#[derive(Clone, Copy, Debug)]
enum List {
    Imports,
    Strings,
    Declarations,
}

/// Indexed by [`List`].
type Lists = [Vec<Instruction>; 3];

#[derive(Clone, Copy, Debug)]
struct Definition {
    list: List,
    index: u32,
}

impl Definition {
    fn within(self, lists: &Lists) -> &Instruction {
        &lists[self.list as usize][self.index as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Globals {
    lists: Lists,
    index: GlobalIndex,
}

impl PartialEq for Globals {
    fn eq(&self, other: &Self) -> bool {
        self.lists == other.lists
    }
}

impl Globals {
    pub(in crate::ir) fn new(
        imports: Vec<Instruction>,
        strings: Vec<Instruction>,
        declarations: Vec<Instruction>,
    ) -> Self {
        let lists = [imports, strings, declarations];
        Self { index: GlobalIndex::of(&lists), lists }
    }

    pub(in crate::ir) fn sections(&self) -> [&[Instruction]; 3] {
        self.lists.each_ref().map(Vec::as_slice)
    }

    pub(in crate::ir) fn remove_where(&mut self, unwanted: impl Fn(&Instruction) -> bool) -> bool {
        let removed = remove_from(&mut self.lists, unwanted);
        if removed {
            self.index = GlobalIndex::of(&self.lists);
        }
        removed
    }

    /// Lets `edit` change the text of each of [`Self::strings`].
    #[cfg(feature = "gpu")]
    pub fn edit_strings(&mut self, edit: impl FnMut(&mut Instruction)) {
        self.lists[List::Strings as usize].iter_mut().for_each(edit);
        self.index = GlobalIndex::of(&self.lists);
    }

    /// The definition of a type, constant, global variable, string or import.
    pub fn get(&self, id: Id) -> Option<&Instruction> {
        self.index.definitions.get(id).map(|place| place.within(&self.lists))
    }

    /// The types, constants and variables, each after those that it uses.
    pub fn declarations(&self) -> &[Instruction] {
        &self.lists[List::Declarations as usize]
    }

    /// The strings, and what the module says of its source.
    pub fn strings(&self) -> &[Instruction] {
        &self.lists[List::Strings as usize]
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.declarations().iter().filter_map(|declaration| {
            let class = match declaration.view() {
                View::Variable(variable) => variable.class,
                View::UntypedVariable(variable) => variable.class,
                _ => return None,
            };
            Some(Variable { id: declaration.result, class: class.known() })
        })
    }

    /// The imported instruction sets whose name passes the test.
    pub fn imports(&self, test: impl Fn(&str) -> bool) -> Vec<Id> {
        let passes =
            |one: &&Instruction| view::Import::of(one).is_some_and(|set| test(&set.name.to_string()));
        self.lists[List::Imports as usize].iter().filter(passes).map(|set| set.result).collect()
    }

    /// The imports whose instructions only tools read. A printf is not one: lowering makes it code.
    pub fn debug_sets(&self) -> Vec<Id> {
        self.imports(|name| {
            (name.starts_with("NonSemantic.") || name.contains("DebugInfo")) && name != DEBUG_PRINTF_SET
        })
    }

    /// The id of an equal definition that may stand in for this one, which has no result yet.
    pub(super) fn find_equal(&self, definition: &Instruction) -> Option<Id> {
        self.index.find_equal(&self.lists, definition).map(|equal| equal.result)
    }

    pub(super) fn append(&mut self, definition: Instruction) {
        let list = match definition.op() {
            Op::ExtInstImport => List::Imports,
            Op::String => List::Strings,
            _ => List::Declarations,
        };
        let definitions = &mut self.lists[list as usize];
        let place = Definition { list, index: definitions.len() as u32 };
        definitions.push(definition);
        self.index.note(&self.lists, place);
    }

    /// Puts several declarations in the place of each one that has a key as its result.
    pub(super) fn expand(&mut self, mut expansions: FxHashMap<Id, Vec<Instruction>>) {
        let declarations = &mut self.lists[List::Declarations as usize];
        for declaration in std::mem::take(declarations) {
            match expansions.remove(&declaration.result) {
                Some(expansion) => declarations.extend(expansion),
                None => declarations.push(declaration),
            }
        }
        self.index = GlobalIndex::of(&self.lists);
    }
}

#[derive(Clone, Debug, Default)]
struct GlobalIndex {
    definitions: IdTable<Definition>,
    /// The first of each set of equal definitions that may be shared. It holds no copies, so that
    /// the table of a large module stays in cache.
    shared: HashTable<Definition>,
}

impl GlobalIndex {
    fn of(lists: &Lists) -> Self {
        let shared = HashTable::with_capacity(lists.iter().map(Vec::len).sum());
        let mut index = Self { shared, ..Self::default() };
        for list in [List::Imports, List::Strings, List::Declarations] {
            for at in 0..lists[list as usize].len() {
                index.note(lists, Definition { list, index: at as u32 });
            }
        }
        index
    }

    fn find_equal<'a>(&self, lists: &'a Lists, definition: &Instruction) -> Option<&'a Instruction> {
        let is_equal =
            |other: &Definition| other.within(lists).but_for_result() == definition.but_for_result();
        self.shared.find(hash(definition), is_equal).map(|place| place.within(lists))
    }

    fn note(&mut self, lists: &Lists, place: Definition) {
        let definition = place.within(lists);
        if definition.result.is_some() {
            self.definitions.insert(definition.result, place);
        }
        if is_shareable(definition.op()) && self.find_equal(lists, definition).is_none() {
            self.shared.insert_unique(hash(definition), place, |other| hash(other.within(lists)));
        }
    }
}

fn hash(definition: &Instruction) -> u64 {
    FxBuildHasher.hash_one(definition.but_for_result())
}

/// Structs and arrays are left out: decorations tell equal ones apart.
fn is_shareable(op: Op) -> bool {
    use Op::*;
    matches!(op, TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypePointer | TypeFunction)
        || matches!(op, Constant | ConstantTrue | ConstantFalse | ConstantComposite | ConstantNull | Undef)
        || matches!(op, String | ExtInstImport)
}
