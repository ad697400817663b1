//! Branches, loops and returns: how each block ends, and which of them the author wrote.

use rustc_hash::FxHashMap;

use super::Builder;
use super::branch_text::{self, Construct};
use super::program::{Edge, End, Move, Role, Segment, SegmentId, SiteId};
use crate::ir::analysis::{Control, Flow, Loop, Nesting};
use crate::ir::emit::Emitter;
use crate::ir::lines::{Line, LineTracker};
use crate::ir::{Block, Function, Shader, Stage};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Op};

/// One function as it was before any code was added.
pub struct Structure {
    function: Function,
    flow: Flow,
    nesting: Nesting,
    first_segment: SegmentId,
    /// By block: the line of its terminator, and the least of all its lines.
    lines: Vec<(Line, u32)>,
    /// By block.
    branches: FxHashMap<usize, SiteId>,
    /// By header.
    loops: FxHashMap<usize, SiteId>,
    /// By header: the block that tests a loop's condition before its body, and the one that the body starts with.
    bodies: FxHashMap<usize, (usize, usize)>,
}

impl Structure {
    /// Adds a segment for each block, and a site for each loop and branch.
    pub(super) fn new(builder: &mut Builder, shader: &Shader, index: usize) -> Self {
        let function = shader.functions[index].clone();
        let flow = Flow::new(shader, &function);
        let mut lines = vec![(Line::default(), u32::MAX); function.blocks.len()];
        LineTracker::for_each(shader, index, |block, _, line| {
            let least = if line.file.is_some() { lines[block].1.min(line.number) } else { lines[block].1 };
            lines[block] = (line, least);
        });
        let (nesting, first_segment) = (Nesting::new(&flow), builder.program.segments.len() as SegmentId);
        let (branches, loops, bodies) = Default::default();
        let mut own = Self { function, flow, nesting, first_segment, lines, branches, loops, bodies };
        own.add_branches(builder, shader);
        own.add_loops(builder, shader);

        let control = Control::new(&own.flow);
        for block in 0..own.function.blocks.len() {
            builder.program.segments.push(Segment {
                function: builder.function,
                loops: own
                    .nesting
                    .around(block)
                    .filter_map(|header| own.loops.get(&header).copied())
                    .collect(),
                controllers: control
                    .controllers(block)
                    .iter()
                    .filter_map(|one| own.branches.get(one).copied())
                    .collect(),
                ..Segment::default()
            });
        }
        builder.program.functions[builder.function as usize].start = first_segment;
        own
    }

    pub fn ending(&self, block: usize) -> usize {
        self.function.blocks[block].ending()
    }

    /// What chooses among a block's successors, if it has several.
    fn condition(&self, block: usize) -> Option<Id> {
        self.function.blocks[block].condition().filter(|_| self.flow.successors[block].len() > 1)
    }

    fn add_branches(&mut self, builder: &mut Builder, shader: &Shader) {
        let mut by_line: FxHashMap<(Id, u32), Vec<(SiteId, Construct)>> = FxHashMap::default();
        let mut tested: Vec<usize> = Vec::new();
        for block in 0..self.function.blocks.len() {
            let Some(condition) = self.condition(block) else { continue };
            let (line, ty) = (self.lines[block].0, builder.value(shader, condition).ty);
            let code = builder.sources.code_at(shader, line);
            let is_a_switch = self.function.blocks[block].ends_in(Op::Switch);
            let left_loop = self.loop_left_by(block).filter(|header| !tested.contains(header));
            let has_no_merge = self.flow.declared[block].len() != 1;
            let construct = match left_loop {
                _ if is_a_switch => Construct::Switch,
                Some(header) if has_no_merge || code.as_deref().is_some_and(branch_text::has_a_loop) => {
                    tested.push(header);
                    self.bodies.extend(self.body_after(header, block).map(|body| (header, (block, body))));
                    Construct::LoopTest
                }
                _ if self.gives_a_boolean(shader, block)
                    && code.as_deref().is_some_and(branch_text::has_a_short_circuit) =>
                {
                    Construct::ShortCircuit
                }
                _ => Construct::Selection,
            };
            let role = if is_a_switch { Role::Switch } else { Role::Branch };
            let site = builder.site_at(
                shader,
                line,
                role,
                format!("{} {condition}", if is_a_switch { "switch" } else { "if" }),
                ty,
            );
            builder.site_mut(site).is_hidden |=
                matches!(construct, Construct::LoopTest | Construct::ShortCircuit);
            self.branches.insert(block, site);
            by_line.entry((line.file, line.number)).or_default().push((site, construct));
        }
        for ((file, number), sites) in by_line {
            let Some(code) = builder.sources.code_at(shader, Line { file, number }) else { continue };
            let constructs = Vec::from_iter(sites.iter().map(|&(_, construct)| construct));
            for ((site, _), text) in sites.into_iter().zip(branch_text::of_line(&code, &constructs)) {
                builder.site_mut(site).name = text;
            }
        }
    }

    fn add_loops(&mut self, builder: &mut Builder, shader: &Shader) {
        for Loop { header, .. } in self.flow.loops() {
            // slangc gives a loop's header no line.
            let candidates =
                self.bodies.get(&header).map(|&(test, _)| test).into_iter().chain(self.first_blocks(header));
            let line = candidates
                .map(|block| self.lines[block].0)
                .find(|line| line.file.is_some())
                .unwrap_or_default();
            let (code, ty) =
                (builder.sources.code_at(shader, line).unwrap_or_default(), builder.no_type(shader));
            self.loops.insert(header, builder.site_at(shader, line, Role::Loop, code, ty));
        }
    }

    /// A loop's header, and the blocks that surely follow it up to its first branch that is no short circuit.
    fn first_blocks(&self, header: usize) -> impl Iterator<Item = usize> {
        let next =
            move |&block: &usize| match (&self.flow.successors[block][..], &self.flow.declared[block][..]) {
                (&[only], _) => Some(only).filter(|&only| only != header),
                (_, &[merge]) if self.loop_left_by(block).is_none() => Some(merge),
                _ => None,
            };
        std::iter::successors(Some(header), next).take(self.function.blocks.len())
    }

    fn merge_of(&self, header: usize) -> usize {
        self.flow.declared[header][0]
    }

    /// Whether only jumps lie between a block and a loop's end.
    fn leaves(&self, header: usize, block: usize) -> bool {
        let next =
            |&block: &usize| if let [only] = self.flow.successors[block][..] { Some(only) } else { None };
        let mut way = std::iter::successors(Some(block), next).take(self.function.blocks.len());
        way.find(|&block| block == header || block == self.merge_of(header)).is_some_and(|end| end != header)
    }

    fn loop_left_by(&self, block: usize) -> Option<usize> {
        let header = self.nesting.innermost_loop(block)?;
        self.flow.successors[block].iter().any(|&next| self.leaves(header, next)).then_some(header)
    }

    /// None unless the test comes before all else in its loop, as that of a `do` does not.
    fn body_after(&self, header: usize, test: usize) -> Option<usize> {
        let own_line = self.lines[test].1;
        let mut before = self.first_blocks(header).skip(usize::from(header != test));
        let is_first = before.find(|&block| block == test || self.lines[block].1 < own_line) == Some(test);
        let is_in_continue =
            self.nesting.continued_loop(test) == Some(header) && self.flow.successors[test].contains(&header);
        let body = self.flow.successors[test].iter().copied().find(|&next| !self.leaves(header, next));
        body.or(self.flow.successors[test].first().copied()).filter(|_| is_first && !is_in_continue)
    }

    /// Whether the first thing after a selection is a boolean that it has worked out.
    fn gives_a_boolean(&self, shader: &Shader, block: usize) -> bool {
        let [merge] = self.flow.declared[block][..] else { return false };
        let first =
            self.function.blocks[merge].body.iter().find(|one| matches!(one.op(), Op::Phi | Op::Load));
        first.is_some_and(|one| {
            let is_unnamed =
                view::Load::of(one).is_none_or(|load| shader.annotations.name(load.pointer).is_none());
            is_unnamed && shader.types().shape(one.ty) == Some((crate::format::Scalar::Bool, 1))
        })
    }
}

impl Builder<'_> {
    pub(super) fn start_block(&mut self, structure: &Structure, block: usize) {
        self.segment = structure.first_segment + block as SegmentId;
        self.taken.clear();
        self.last_temporary = None;
    }

    /// Before its merge instruction or its terminator.
    pub(super) fn end_block(&mut self, e: &mut Emitter, structure: &Structure, block: usize) {
        let Some(terminator) = structure.function.blocks[block].body.last() else { return };
        // naga gives no line to the return at a function's end.
        let last_line = || structure.lines.iter().map(|&(line, _)| line).max_by_key(|line| line.number);
        let line = match structure.lines[block].0 {
            line if !line.file.is_some() && terminator.op() == Op::Return => last_line().unwrap_or(line),
            line => line,
        };
        let own_line = std::mem::replace(&mut e.line, line);
        let end = match (terminator.view(), structure.condition(block)) {
            (View::BranchIf(branch), Some(_)) => {
                self.branch(e, structure, block, vec![(0, branch.otherwise)], branch.then)
            }
            (View::Switch(switch), Some(_)) => {
                self.branch(e, structure, block, e.types().switch_cases(switch).collect(), switch.default)
            }
            (
                View::Branch(view::Branch { target }) | View::Switch(view::Switch { default: target, .. }),
                _,
            ) => End::Goto(self.edge(e.shader, structure, block, target)),
            (View::ReturnValue(returned), _) => {
                let (value, site) = (
                    self.take_own(e, returned.value),
                    self.site_of(e, Role::Return, String::new(), returned.value),
                );
                self.site_mut(site).is_hidden = false;
                End::Return { site, value: Some(value) }
            }
            _ if terminator.op() == Op::Return => self.plain_return(e, structure.function.id()),
            _ => {
                if matches!(terminator.op(), Op::Kill | Op::TerminateInvocation) {
                    self.mark(e, Role::Discard);
                }
                self.current().has_record |= terminator.op() != Op::Unreachable;
                End::Stop
            }
        };
        self.end(e, end);
        e.line = own_line;
    }

    fn plain_return(&mut self, e: &mut Emitter, function: Id) -> End {
        if let Some(entry) = self.entry_of(function) {
            if entry.stage == Some(Stage::Fragment) {
                self.write_attachments(e, &entry);
            }
            self.current().has_record = true;
        }
        let ty = self.no_type(e.shader);
        let site = self.site(e, Role::Return, String::new(), ty);
        self.site_mut(site).is_hidden = false;
        End::Return { site, value: None }
    }

    fn branch(
        &mut self,
        e: &mut Emitter,
        structure: &Structure,
        block: usize,
        cases: Vec<(u64, Id)>,
        default: Id,
    ) -> End {
        let (site, condition) =
            (structure.branches[&block], structure.condition(block).expect("it has a site"));
        self.set_digests(e.shader, site, condition);
        let selector = self.take(e, condition).first;
        // The host follows a loop only as far as it has records.
        self.current().has_record = true;
        let bits = e.types().shape_of(condition).map_or(crate::format::Scalar::U32, |(scalar, _)| scalar);
        let to_edge = |(value, target): (u64, Id)| {
            (bits.truncate(value), self.edge(e.shader, structure, block, target))
        };
        let cases = cases.into_iter().map(to_edge).collect();
        End::Branch { site, selector, cases, default: self.edge(e.shader, structure, block, default) }
    }

    fn edge(&mut self, shader: &Shader, structure: &Structure, from: usize, label: Id) -> Edge {
        let to = structure.flow.index_of(label).unwrap_or(from);
        let header = structure.loops.get(&to).map(|&site| (site, structure.nesting.holds(to, from)));
        let after_a_test =
            structure.bodies.iter().find(|(_, edge)| **edge == (from, to)).map(|(&header, _)| header);
        let with_no_test = Some(to).filter(|to| !structure.bodies.contains_key(to));
        Edge {
            to: structure.first_segment + to as SegmentId,
            phis: self.phis(shader, &structure.function.blocks[to], structure.function.blocks[from].label),
            header,
            iteration: after_a_test.or(with_no_test).and_then(|header| structure.loops.get(&header).copied()),
        }
    }

    fn phis(&mut self, shader: &Shader, block: &Block, parent: Id) -> Vec<Move> {
        let mut moves: Vec<Move> = Vec::new();
        for (one, phi) in block.body.iter().filter_map(|one| Some((one, view::Phi::of(one)?))) {
            let Some(incoming) = phi.incoming.iter().find(|incoming| incoming.parent == parent) else {
                continue;
            };
            let (to, from) = (self.value(shader, one.result), self.value(shader, incoming.value));
            moves.push(Move { to: to.first, from: from.first, count: self.program.ty(to.ty).scalars });
        }
        moves
    }
}
