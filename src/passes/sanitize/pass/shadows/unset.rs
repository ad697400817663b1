//! Finds the variables that may be read, or left as an output, before anything has written them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::loops_around;
use super::outputs::{Port, PortKind};
use super::roles::Roles;
use super::words::{can_be_constant, can_shadow};
use crate::ir::Function;
use crate::ir::analysis::{Dominators, Flow};
use crate::ir::lines::{Line, LineTracker};
use crate::line_directives::LineMap;
use crate::passes::sanitize::pass::code::Code;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};
use crate::{Location, comments};

const ESCAPED: &str = "whether a variable is written, where it is used in a way that cannot be followed";
const OF_ANOTHER_STAGE: &str = "whether outputs are written, outside vertex and fragment shaders";
const NO_SOURCE: &str = "whether a variable is declared inside its loop, and so unwritten in each iteration, in a module with no source";
const UNCLEAR_LINE: &str =
    "whether a variable is declared inside its loop, where `#line` leaves its line unclear";

#[derive(Default)]
pub struct Unset {
    pub variables: FxHashSet<Id>,
    /// By a block's label: the variables that become unwritten at its start.
    pub resets: FxHashMap<Id, Vec<Id>>,
    /// By variable: what is not known of it.
    pub left_out: FxHashMap<Id, &'static str>,
}

impl Unset {
    pub fn find(code: &Code, roles: &Roles, ports: &[Port]) -> Self {
        let (mut unset, mut code_by_file) = (Self::default(), FxHashMap::default());
        for &index in code.live {
            let function = &code.shader.functions[index];
            let own = unset.take_in(code, roles, locals(code, roles, function), &[function]);
            unset.reset_in_loops(code, roles, index, &own, &mut code_by_file);
        }
        let entries = Vec::from_iter(code.functions().filter(|one| code.is_root(one.id())));
        unset.take_in(code, roles, globals(code, &entries), &entries);
        let outputs =
            ports.iter().filter(|port| port.kind != PortKind::Other && !is_surely_written(code, port));
        unset.take_in(code, roles, outputs.map(|port| port.variable).collect(), &entries);

        for output in code.shader.globals.variables().filter(|one| one.class == Some(StorageClass::Output)) {
            let cause = if roles.follows_outputs {
                roles.escaped.contains(&output.id).then_some(ESCAPED)
            } else {
                Some(OF_ANOTHER_STAGE)
            };
            unset.left_out.extend(cause.map(|cause| (output.id, cause)));
        }
        unset
    }

    /// Gives those that can be followed. They begin to live at the start of `functions`.
    fn take_in(
        &mut self,
        code: &Code,
        roles: &Roles,
        mut variables: Vec<Id>,
        functions: &[&Function],
    ) -> Vec<Id> {
        let held = |variable: Id| code.shader.types().pointee_of(variable);
        variables.sort_unstable();
        variables.dedup();
        variables.retain(|&variable| can_shadow(code.shader, held(variable)));
        let (escaped, followed): (Vec<Id>, Vec<Id>) =
            variables.into_iter().partition(|one| roles.escaped.contains(one));
        self.left_out.extend(escaped.into_iter().map(|variable| (variable, ESCAPED)));
        self.variables.extend(&followed);
        for first in functions.iter().filter_map(|function| function.blocks.first()) {
            let filled = followed.iter().filter(|&&variable| !can_be_constant(code.shader, held(variable)));
            self.resets.entry(first.label).or_default().extend(filled);
        }
        followed
    }

    /// For those of a function's `variables` that the source declares in a loop.
    fn reset_in_loops(
        &mut self,
        code: &Code,
        roles: &Roles,
        index: usize,
        variables: &[Id],
        code_by_file: &mut FxHashMap<String, (String, LineMap)>,
    ) {
        let (shader, function) = (code.shader, &code.shader.functions[index]);
        let flow = Flow::new(shader, function);
        let loops =
            Vec::from_iter(flow.loops().map(|one| (one.header, flow.region(one.header, &[one.merge]))));
        if loops.is_empty() || variables.is_empty() {
            return;
        }
        // By variable: the blocks that use it, and the first line that does.
        let mut uses: BTreeMap<Id, (Vec<usize>, Line)> = BTreeMap::new();
        LineTracker::for_each(shader, index, |block, instruction, line| {
            let is_own = |id: &Id| code.is_authored(instruction) && variables.binary_search(id).is_ok();
            for variable in instruction.ids().filter(is_own).filter(|id| !roles.temporaries.contains_key(id))
            {
                uses.entry(variable).or_insert((Vec::new(), line)).0.push(block);
            }
        });
        for (variable, (blocks, line)) in uses {
            let holds_all =
                |(_, inside): &&(usize, FxHashSet<usize>)| blocks.iter().all(|block| inside.contains(block));
            let around = Vec::from_iter(loops.iter().filter(holds_all).map(|(header, _)| *header));
            if around.is_empty() {
                continue;
            }
            let file = shader.file_name(line.file).and_then(|name| code.sources.texts.get_key_value(&name));
            let Some((name, source)) = file else {
                self.left_out.insert(variable, NO_SOURCE);
                continue;
            };
            let Some(own_name) = shader.annotations.name(variable) else { continue };
            let read = || (comments::code_of(source), LineMap::of(name, source));
            let (text, line_map) = code_by_file.entry(name.clone()).or_insert_with(read);
            let place = Location { file: name.clone(), line: line.number };
            let mut depths = line_map.rows_at(&place).filter_map(|row| loops_around(text, own_name, row));
            let depth = depths.next();
            if depths.any(|other| Some(other) != depth) || (depth.is_none() && !line_map.is_whole()) {
                self.left_out.insert(variable, UNCLEAR_LINE);
                continue;
            }
            if let Some(&header) = depth.and_then(|depth| around.get(depth.checked_sub(1)?)) {
                self.resets.entry(function.blocks[header].label).or_default().push(variable);
            }
        }
    }
}

/// Those that may be read, or passed, with no store of the whole before.
fn locals(code: &Code, roles: &Roles, function: &Function) -> Vec<Id> {
    let dominators = Dominators::new(&Flow::new(code.shader, function));
    // The blocks that store each, so far. A block's dominators come before it.
    let mut stores: FxHashMap<Id, Vec<usize>> = FxHashMap::default();
    let mut unset: Vec<Id> = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        for instruction in block.body.iter().filter(|one| code.is_authored(one)) {
            match instruction.view() {
                View::Variable(view::Variable { initializer: None, .. }) => {
                    _ = stores.insert(instruction.result, Vec::new())
                }
                View::Store(store) => {
                    stores.get_mut(&store.pointer).into_iter().for_each(|blocks| blocks.push(index))
                }
                View::AccessChain(_) | View::CopyValue(_) => {}
                _ => {
                    let is_set =
                        |blocks: &Vec<usize>| blocks.iter().any(|&store| dominators.dominates(store, index));
                    let roots =
                        instruction.ids().filter_map(|id| roles.own_root(code.shader, code.provenance, id));
                    unset.extend(roots.filter(|root| stores.get(root).is_some_and(|blocks| !is_set(blocks))));
                }
            }
        }
    }
    unset
}

/// The private variables that some entry point does not store before all else, as glslang's initializers do.
fn globals(code: &Code, entries: &[&Function]) -> Vec<Id> {
    let is_bare = |one: &&Instruction| {
        view::Variable::of(one)
            .is_some_and(|one| one.class == StorageClass::Private && one.initializer.is_none())
    };
    let set_first = Vec::from_iter(entries.iter().map(|entry| set_first(code, entry)));
    let bare = code.shader.globals.declarations().iter().filter(is_bare).map(|one| one.result);
    bare.filter(|variable| !set_first.iter().all(|set| set.contains(variable))).collect()
}

fn set_first(code: &Code, entry: &Function) -> FxHashSet<Id> {
    let (mut set, mut used) = (FxHashSet::default(), FxHashSet::default());
    let start =
        entry.blocks.first().into_iter().flat_map(|block| &block.body).filter(|one| code.is_authored(one));
    for instruction in start.take_while(|one| one.op() != Op::FunctionCall) {
        set.extend(
            view::Store::of(instruction).map(|store| store.pointer).filter(|pointer| !used.contains(pointer)),
        );
        used.extend(instruction.ids());
    }
    set
}

/// Whether it has an initializer, or its entry point stores it whole before each return and nothing reads it.
fn is_surely_written(code: &Code, port: &Port) -> bool {
    let shader = code.shader;
    let declaration = shader.globals.get(port.variable).and_then(view::Variable::of);
    if declaration.is_some_and(|variable| variable.initializer.is_some()) {
        return true;
    }
    let is_read = |load: view::Load| code.provenance.path(load.pointer).root == port.variable;
    let Some(entry) = code.functions().find(|one| one.id() == port.entry) else { return true };
    let stores_it_whole = |store: view::Store| {
        let path = code.provenance.path(store.pointer);
        let indices = Vec::from_iter(path.steps.iter().map(|step| shader.constants().bits(step.index)));
        path.root == port.variable
            && (indices.is_empty() || port.part.is_some_and(|part| indices == [Some(part.into())]))
    };
    let blocks_where = |test: &dyn Fn(&Instruction) -> bool| {
        Vec::from_iter((0..entry.blocks.len()).filter(|&index| entry.blocks[index].body.iter().any(test)))
    };
    let storing = blocks_where(&|one| view::Store::of(one).is_some_and(stores_it_whole));
    let dominators = Dominators::new(&Flow::new(shader, entry));
    let is_covered = |&end: &usize| storing.iter().any(|&store| dominators.dominates(store, end));
    !code.instructions().filter_map(view::Load::of).any(is_read)
        && blocks_where(&|one| one.op() == Op::Return).iter().all(is_covered)
}
