//! Random shaders with aborts among barriers, against an evaluation of each invocation on the host.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use fastrand::Rng;
use vkprintf::run::{Data, Device, Job, Outcome, RunOptions, Status};
use vkprintf::{BufferPlace, Options, instrument};

use super::{Folder, assert_valid, glsl};

/// At least three subgroups, since those of one subgroup may keep in step with no barrier.
static INVOCATIONS: LazyLock<usize> =
    LazyLock::new(|| 3 * Device::open(None).unwrap().info().subgroup_size.max(8) as usize);
const MOST_EFFECTS: usize = 400;
const FUNCTIONS: usize = 3;
const GIVEN: [u32; 4] = [2, 3, 1, 4];
const PUSHED: u32 = 2;

const UNREACHED: [&str; 3] = ["if (SYNC) barrier();", "if (given[1] == 99u) barrier();", "wait_if(false);"];

/// What a test's programs hold.
#[derive(Clone, Copy, Default)]
struct Mix {
    /// Barriers that nobody reaches, and floats.
    has_extras: bool,
    /// No abort fires.
    is_idle: bool,
}

enum Expr {
    Constant(u32),
    /// Locals: one is the same in the whole workgroup, and the other is not.
    Uniform,
    Varying,
    /// The counter of the innermost loop.
    Round,
    Given(usize),
    Pushed,
    Me,
    Add(Box<[Expr; 2]>),
    /// Its value, from a function in which that invocation aborts if it is odd.
    Checked(u32, Box<Expr>),
    /// A function with barriers.
    Call(usize, Box<Expr>),
}

enum Condition {
    Divisible(Expr, u32),
    /// True of one invocation at most.
    OnlyIn(u32, Expr),
    Never,
}

enum Statement {
    Effect(Expr),
    SetVarying(Expr),
    SetUniform(Expr),
    Barrier,
    /// One that nobody reaches, so it may stand anywhere. It is turned off in one of `UNREACHED`'s ways.
    Unreached(usize),
    /// A barrier in a function that is also called to do nothing.
    BarrierByRequest,
    /// Adds to a float local, and has the sum as an effect.
    Accumulate(Expr),
    Abort,
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// Up to three rounds. The second expression is the continue expression, or stands in the test.
    For(Expr, Expr, Vec<Statement>),
    DoWhile(Expr, Expr, Vec<Statement>),
    /// A loop with no `break`, which returns in its second round.
    Endless(Expr),
    /// A switch whose only other case aborts that invocation.
    AllBut(u32, Vec<Statement>),
    /// The first case falls through to the second.
    Switch(Expr, [Vec<Statement>; 3]),
    Break,
    Continue,
    Return,
}

/// What may stand at a place and leave every barrier in uniform control flow.
#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    is_uniform: bool,
    may_break: bool,
    may_continue: bool,
}

struct Generator {
    rng: Rng,
    mix: Mix,
    callable: usize,
    calls_left: u32,
}

impl Generator {
    fn uniform(&mut self, depth: u32) -> Expr {
        match self.rng.u8(..if depth == 0 { 5 } else { 7 }) {
            0 => Expr::Constant(self.rng.u32(..5)),
            1 => Expr::Uniform,
            2 => Expr::Round,
            3 => Expr::Given(self.rng.usize(..GIVEN.len())),
            4 => Expr::Pushed,
            _ => Expr::Add(Box::new([self.uniform(depth - 1), self.uniform(depth - 1)])),
        }
    }

    fn varying(&mut self) -> Expr {
        match self.rng.u8(..5) {
            0 => Expr::Varying,
            1 => Expr::Checked(self.lane(), Box::new(self.uniform(1))),
            _ => Expr::Add(Box::new([Expr::Me, self.uniform(1)])),
        }
    }

    /// Often one that does not exist, so that most aborts are not taken.
    fn lane(&mut self) -> u32 {
        let lane = self.rng.u32(..if self.mix.has_extras { 1 } else { 3 } * *INVOCATIONS as u32);
        if self.mix.is_idle { lane + *INVOCATIONS as u32 } else { lane }
    }

    fn call_or_varying(&mut self, place: Place) -> Expr {
        if !place.is_uniform || self.callable == 0 || self.calls_left == 0 || self.rng.bool() {
            return self.varying();
        }
        self.calls_left -= 1;
        Expr::Call(self.rng.usize(..self.callable), Box::new(self.uniform(1)))
    }

    /// A value that steers a construct, and the place inside that construct.
    fn steering(&mut self, place: Place) -> (Expr, Place) {
        let inside = Place { depth: place.depth - 1, ..place };
        if self.rng.u8(..4) > 0 {
            return (self.uniform(1), inside);
        }
        (self.varying(), Place { is_uniform: false, may_break: false, may_continue: false, ..inside })
    }

    fn block(&mut self, place: Place) -> Vec<Statement> {
        (0..self.rng.u32(1..4) + place.depth / 2).map(|_| self.statement(place)).collect()
    }

    fn statement(&mut self, place: Place) -> Statement {
        let when = |condition: Condition, statement: Statement| {
            Statement::If(condition, vec![statement], Vec::new())
        };
        if self.mix.has_extras {
            match self.rng.u8(..12) {
                0..3 => return Statement::Unreached(self.rng.usize(..UNREACHED.len())),
                3 if place.is_uniform => return Statement::BarrierByRequest,
                4 => return Statement::Accumulate(self.varying()),
                _ => {}
            }
        }
        match self.rng.u8(..if place.depth == 0 { 12 } else { 24 }) {
            0..3 if place.is_uniform => Statement::Barrier,
            3 if place.is_uniform => Statement::SetUniform(self.uniform(1)),
            4 | 5 => Statement::SetVarying(self.call_or_varying(place)),
            6 | 7 => when(Condition::OnlyIn(self.lane(), self.uniform(1)), Statement::Abort),
            8 if self.rng.u8(..3) == 0 && !self.mix.is_idle => {
                when(Condition::Divisible(self.uniform(1), 5), Statement::Abort)
            }
            9 | 10 => {
                let (escape, is_allowed) = match self.rng.u8(..5) {
                    0 => (Statement::Return, place.is_uniform),
                    1 | 2 if place.may_break => (Statement::Break, true),
                    _ if place.may_continue => (Statement::Continue, true),
                    _ => (Statement::Return, false),
                };
                when(
                    if is_allowed { Condition::Divisible(self.uniform(1), 3) } else { Condition::Never },
                    escape,
                )
            }
            0..12 => Statement::Effect(self.varying()),
            12 => {
                let rest = self.block(Place { depth: place.depth - 1, ..place });
                Statement::If(
                    Condition::OnlyIn(self.lane(), self.uniform(1)),
                    vec![Statement::Effect(Expr::Me), Statement::Abort],
                    rest,
                )
            }
            13..16 => {
                let (value, inside) = self.steering(place);
                let otherwise = if self.rng.bool() { self.block(inside) } else { Vec::new() };
                Statement::If(Condition::Divisible(value, 2), self.block(inside), otherwise)
            }
            16 => {
                let (value, inside) = self.steering(place);
                Statement::Switch(
                    value,
                    [(); 3].map(|()| self.block(Place { depth: 0, may_break: false, ..inside })),
                )
            }
            21 if place.is_uniform => {
                when(Condition::Divisible(self.uniform(1), 3), Statement::Endless(self.varying()))
            }
            22 => Statement::AllBut(
                self.lane(),
                self.block(Place { depth: place.depth - 1, may_break: false, ..place }),
            ),
            kind => {
                let (bound, inside) = self.steering(place);
                let (step, mut body) = (
                    self.call_or_varying(inside),
                    self.block(Place { may_break: true, may_continue: true, ..inside }),
                );
                if kind == 23 {
                    // After the last barrier some go on early, and the rest pass escapes that nobody takes.
                    let (varying, tail) = (
                        Expr::Add(Box::new([Expr::Me, Expr::Round])),
                        Place { depth: 0, is_uniform: false, may_break: false, may_continue: true },
                    );
                    body.push(when(Condition::Divisible(varying, 3), Statement::Continue));
                    body.extend(
                        self.block(tail).into_iter().chain([when(Condition::Never, Statement::Break)]),
                    );
                }
                if kind == 17 {
                    Statement::DoWhile(bound, step, body)
                } else {
                    Statement::For(bound, step, body)
                }
            }
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}u"),
            Self::Uniform => write!(f, "u"),
            Self::Varying => write!(f, "x"),
            Self::Round => write!(f, "k"),
            Self::Given(index) => write!(f, "given[{index}]"),
            Self::Pushed => write!(f, "pushed"),
            Self::Me => write!(f, "ME"),
            Self::Add(both) => write!(f, "({} + {})", both[0], both[1]),
            Self::Checked(lane, value) => write!(f, "CHECKED({lane}u, {value})"),
            Self::Call(function, argument) => write!(f, "f{function}({argument})"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Divisible(value, by) => write!(f, "{value} % {by}u == 0u"),
            Self::OnlyIn(lane, value) => write!(f, "ME == {lane}u && {value} % 2u == 1u"),
            Self::Never => write!(f, "given[0] == 99u + ME"),
        }
    }
}

fn source(block: &[Statement]) -> String {
    let line = |statement: &Statement| match statement {
        Statement::Effect(value) => format!("effect({value});"),
        Statement::SetVarying(value) => format!("x = {value};"),
        Statement::SetUniform(value) => format!("u = {value};"),
        Statement::Barrier => "barrier();".into(),
        Statement::Unreached(way) => UNREACHED[*way].into(),
        Statement::BarrierByRequest => "wait_if(true);".into(),
        Statement::Accumulate(value) => format!("y += 0.25 * float({value} % 64u); effect(uint(4.0 * y));"),
        Statement::Abort => "ABORT;".into(),
        Statement::If(condition, then, otherwise) if otherwise.is_empty() => {
            format!("if ({condition}) {{\n{}}}", source(then))
        }
        Statement::If(condition, then, otherwise) => {
            format!("if ({condition}) {{\n{}}} else {{\n{}}}", source(then), source(otherwise))
        }
        Statement::For(bound, step, body) => {
            format!("for (uint k = 0u; k < 3u && k < {bound}; x = {step}, k++) {{\n{}}}", source(body))
        }
        Statement::DoWhile(bound, step, body) => {
            format!(
                "{{ uint k = 0u; do {{\n{}}} while (x = {step}, ++k < min(3u, {bound})); }}",
                source(body)
            )
        }
        Statement::Switch(value, [a, b, c]) => {
            format!(
                "switch ({value} % 3u) {{\ncase 0u: {}case 1u: {}break;\ndefault: {}}}",
                source(a),
                source(b),
                source(c)
            )
        }
        Statement::Endless(value) => {
            format!("for (uint n = 0u;; n++) {{ effect({value}); if (n == 1u) return x; }}")
        }
        Statement::AllBut(lane, rest) => {
            format!("switch (ME) {{\ncase {lane}u: ABORT; break;\ndefault: {}}}", source(rest))
        }
        Statement::Break => "break;".into(),
        Statement::Continue => "continue;".into(),
        Statement::Return => "return x;".into(),
    };
    block.iter().map(|statement| line(statement) + "\n").collect()
}

enum Exit {
    Break,
    Continue,
    Return,
    Abort,
}

#[derive(Default)]
struct Locals {
    uniform: u32,
    varying: u32,
    round: u32,
    /// In quarters, which a float holds exactly.
    sum: u32,
}

/// What one invocation would do if no other aborted.
#[derive(Default)]
struct History {
    effects: Vec<u32>,
    /// How many effects came before each barrier.
    barriers: Vec<usize>,
    aborts: bool,
}

struct Invocation<'a> {
    functions: &'a [Vec<Statement>],
    me: u32,
    history: History,
}

impl Invocation<'_> {
    fn call(&mut self, function: usize, uniform: u32) -> Result<u32, Exit> {
        let mut locals = Locals { uniform, varying: self.me, round: 0, sum: 0 };
        match self.block(&self.functions[function], &mut locals) {
            Ok(()) | Err(Exit::Return) => Ok(locals.varying),
            Err(abort) => Err(abort),
        }
    }

    fn value(&mut self, expr: &Expr, locals: &Locals) -> Result<u32, Exit> {
        Ok(match expr {
            Expr::Constant(value) => *value,
            Expr::Uniform => locals.uniform,
            Expr::Varying => locals.varying,
            Expr::Round => locals.round,
            Expr::Given(index) => GIVEN[*index],
            Expr::Pushed => PUSHED,
            Expr::Me => self.me,
            Expr::Add(both) => self.value(&both[0], locals)?.wrapping_add(self.value(&both[1], locals)?),
            Expr::Checked(lane, value) => match self.value(value, locals)? {
                value if *lane == self.me && value % 2 == 1 => return Err(Exit::Abort),
                value => value,
            },
            Expr::Call(function, argument) => {
                self.value(argument, locals).and_then(|argument| self.call(*function, argument))?
            }
        })
    }

    fn holds(&mut self, condition: &Condition, locals: &Locals) -> Result<bool, Exit> {
        Ok(match condition {
            Condition::Divisible(value, by) => self.value(value, locals)?.is_multiple_of(*by),
            Condition::OnlyIn(lane, value) => *lane == self.me && self.value(value, locals)? % 2 == 1,
            Condition::Never => false,
        })
    }

    fn block(&mut self, block: &[Statement], locals: &mut Locals) -> Result<(), Exit> {
        block.iter().try_for_each(|statement| self.statement(statement, locals))
    }

    fn run_loop(
        &mut self,
        tests_first: bool,
        [bound, step]: [&Expr; 2],
        body: &[Statement],
        locals: &mut Locals,
    ) -> Result<(), Exit> {
        let outer_round = std::mem::take(&mut locals.round);
        while !tests_first || (locals.round < 3 && locals.round < self.value(bound, locals)?) {
            match self.block(body, locals) {
                Ok(()) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break,
                Err(exit) => return Err(exit),
            }
            locals.varying = self.value(step, locals)?;
            locals.round += 1;
            if !tests_first && locals.round >= self.value(bound, locals)?.min(3) {
                break;
            }
        }
        locals.round = outer_round;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, locals: &mut Locals) -> Result<(), Exit> {
        match statement {
            Statement::Effect(value) => {
                self.value(value, locals).map(|value| self.history.effects.push(value))?
            }
            Statement::SetVarying(value) => locals.varying = self.value(value, locals)?,
            Statement::SetUniform(value) => locals.uniform = self.value(value, locals)?,
            Statement::Unreached(_) => {}
            Statement::Accumulate(value) => {
                locals.sum += self.value(value, locals)? % 64;
                self.history.effects.push(locals.sum);
            }
            Statement::Barrier | Statement::BarrierByRequest => {
                self.history.barriers.push(self.history.effects.len())
            }
            Statement::Abort => return Err(Exit::Abort),
            Statement::If(condition, then, otherwise) => self
                .holds(condition, locals)
                .and_then(|holds| self.block(if holds { then } else { otherwise }, locals))?,
            Statement::For(bound, step, body) => self.run_loop(true, [bound, step], body, locals)?,
            Statement::DoWhile(bound, step, body) => self.run_loop(false, [bound, step], body, locals)?,
            Statement::Switch(value, cases) => {
                let taken = [&cases[..2], &cases[1..2], &cases[2..]][self.value(value, locals)? as usize % 3];
                taken.iter().try_for_each(|case| self.block(case, locals))?;
            }
            Statement::Endless(value) => {
                for _ in 0..2 {
                    self.value(value, locals).map(|value| self.history.effects.push(value))?;
                }
                return Err(Exit::Return);
            }
            Statement::AllBut(lane, _) if *lane == self.me => return Err(Exit::Abort),
            Statement::AllBut(_, rest) => self.block(rest, locals)?,
            Statement::Break => return Err(Exit::Break),
            Statement::Continue => return Err(Exit::Continue),
            Statement::Return => return Err(Exit::Return),
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    AsCompiled,
    /// Optimizers that predate `OpAbortKHR` still take a rust-gpu panic, and give phis and inlined calls.
    Optimized,
    /// With no room for a shared word of ours.
    SharedMemoryFull,
    /// Each `checked` is called by a function that returns an image, which GLSL cannot say.
    OpaqueReturns,
}

/// Each load of `picture` stands for a call, which checks the chosen value and then loads it.
const THROUGH_AN_IMAGE: &str = "layout(binding = 4) uniform usampler2D picture;
uint chosen_lane, chosen;
void check_chosen() { checked(chosen_lane, chosen); }
#define CHECKED(lane, value) (chosen_lane = lane, chosen = value, texelFetch(picture, ivec2(0), 0).x - 5u + chosen)
#define KEEP_CHECKS if (given[1] == 99u) { check_chosen(); effect(CHECKED(99u, 0u)); }";

fn with_opaque_returns(folder: &Folder) {
    folder.tool("spirv-dis in.spv -o in.txt");
    let listing = String::from_utf8(folder.read("in.txt")).unwrap();
    let load = listing.lines().find(|line| line.contains("OpLoad") && line.ends_with("%picture")).unwrap();
    let ty = load.split_whitespace().nth(3).unwrap();
    let mut code = listing.replace(&format!("OpLoad {ty} %picture"), &format!("OpFunctionCall {ty} %pick"));
    let first_function = code[..code.find(" = OpFunction ").unwrap()].rfind('\n').unwrap() + 1;
    code.insert_str(first_function, &format!("%picker = OpTypeFunction {ty}\n"));
    code += &format!(
        "%pick = OpFunction {ty} None %picker
        %picking = OpLabel
        %checking = OpFunctionCall %void %check_chosen_
        %picked = OpLoad {ty} %picture
        OpReturnValue %picked
        OpFunctionEnd"
    );
    folder.write("out.txt", code).tool("spirv-as --target-env vulkan1.2 out.txt -o out.spv");
}

/// Shared memory at Vulkan's least limit, in floats. The first is what gets borrowed.
const FULL_TILE: &str = "shared float tile[4096];
#define FIRST if (ME == 0u) tile[0] = 7.0; barrier();
#define MARK uint(tile[0])";

/// A loop that may be waiting, though it never runs, changes how every abort is lowered.
fn module(functions: &[Vec<Statement>], form: Form, may_wait: bool) -> (String, Vec<u32>) {
    let abort = if matches!(form, Form::Optimized | Form::OpaqueReturns) {
        "debugPrintfEXT(\"[Rust panicked at a.rs:1:1]\")"
    } else {
        "abortEXT()"
    };
    let tile =
        if form == Form::SharedMemoryFull { FULL_TILE } else { "#define FIRST barrier();\n#define MARK 7u" };
    let checks = match form {
        Form::OpaqueReturns => THROUGH_AN_IMAGE,
        _ => "#define CHECKED checked\n#define KEEP_CHECKS",
    };
    let invocations = *INVOCATIONS;
    let mut text = format!(
        "layout(local_size_x = {invocations}) in;
#define ME gl_LocalInvocationIndex
#define ABORT {abort}
{tile}
layout(binding = 0) buffer Given {{ uint given[4]; }};
layout(binding = 1) buffer Effects {{ uint effects[{invocations}][{MOST_EFFECTS} + 1]; }};
layout(binding = 2) buffer Trails {{ uint trails[{invocations}]; }};
layout(push_constant) uniform Pushed {{ uint pushed; }};
void effect(uint value) {{ effects[ME][++effects[ME][0]] = value + MARK; }}
uint checked(uint lane, uint value) {{ if (ME == lane && value % 2u == 1u) ABORT; return value; }}
layout(constant_id = 0) const bool SYNC = false;
void wait_if(bool is_wanted) {{ if (is_wanted) barrier(); }}
{checks}
"
    );
    for (index, body) in functions.iter().enumerate() {
        text += &format!(
            "uint f{index}(uint u) {{\nuint x = ME, k = 0u; float y = 0.0;\n{}return x;\n}}\n",
            source(body)
        );
    }
    let wait = if may_wait { "while (atomicOr(trails[ME], 0u) == 12345u) {}" } else { "" };
    text += &format!(
        "void main() {{ {wait} KEEP_CHECKS trails[ME] = 1u; FIRST effect(f{}(1u)); }}\n",
        FUNCTIONS - 1
    );
    let (folder, words) = (Folder::new(), glsl(&text));
    folder.write("in.spv", bytemuck::cast_slice(&words));
    match form {
        Form::Optimized => folder.tool("spirv-opt -O --preserve-bindings in.spv -o out.spv"),
        Form::OpaqueReturns => with_opaque_returns(&folder),
        Form::AsCompiled | Form::SharedMemoryFull => return (text, words),
    }
    (text, folder.words("out.spv"))
}

/// Lowers a module, and makes each barrier that it then has add its own number to the invocation's trail.
fn with_trails(words: &[u32]) -> Vec<u32> {
    let mut options = Options::default();
    options.buffer = BufferPlace::Descriptor { set: 0, binding: 3 };
    let folder = Folder::new();
    folder.write("in.spv", bytemuck::cast_slice(&instrument(words, &options).unwrap().spirv));
    folder.tool("spirv-dis in.spv -o in.txt");
    let listing = String::from_utf8(folder.read("in.txt")).unwrap();
    let trails =
        listing.lines().find(|line| line.ends_with("Binding 2")).unwrap().split_whitespace().nth(1).unwrap();
    let (mut constants, mut code) = (String::new(), String::new());
    for (n, line) in listing.lines().enumerate() {
        // Meetings share their helpers, so each call counts too.
        if line.contains("OpControlBarrier") || line.contains("OpFunctionCall %bool %meet") {
            constants += &format!("%site{n} = OpConstant %uint {}\n", 1000 + n);
            code += &format!(
                "%me{n} = OpLoad %uint %gl_LocalInvocationIndex
                %at{n} = OpAccessChain %_ptr_StorageBuffer_uint {trails} %int_0 %me{n}
                %old{n} = OpLoad %uint %at{n}
                %times{n} = OpIMul %uint %old{n} %prime
                %new{n} = OpIAdd %uint %times{n} %site{n}
                OpStore %at{n} %new{n}\n"
            );
        }
        code += &format!("{line}\n");
    }
    let first_function = code[..code.find(" = OpFunction ").unwrap()].rfind('\n').unwrap() + 1;
    code.insert_str(first_function, &format!("%prime = OpConstant %uint 16777619\n{constants}"));
    folder.write("out.txt", code).tool("spirv-as --target-env vulkan1.2 out.txt -o out.spv");
    folder.words("out.spv")
}

fn words_of(outcome: &Outcome, name: &str) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&outcome.contents(name).unwrap().to_bytes())
}

/// Each invocation did the start of its history: all up to the last barrier before the first abort,
/// and nothing past the next.
fn assert_effects(outcome: &Outcome, histories: &[History], what: &str) {
    let aborters = || histories.iter().filter(|history| history.aborts);
    let passed = aborters().map(|history| history.barriers.len()).min();
    assert_eq!(outcome.status(), if passed.is_some() { Status::Aborted } else { Status::Ok }, "{what}");
    let first_aborter =
        outcome.log().abort_message().and_then(|abort| abort.invocation()).map(|id| id[0] as usize);
    let stored = words_of(outcome, "0.1");
    for (me, (history, row)) in histories.iter().zip(stored.chunks(MOST_EFFECTS + 1)).enumerate() {
        let done: Vec<u32> = row[1..=row[0] as usize].iter().map(|value| value.wrapping_sub(7)).collect();
        let before_barrier =
            |index: usize| history.barriers.get(index).copied().unwrap_or(history.effects.len());
        let (least, most) = match passed {
            Some(passed) if first_aborter != Some(me) => (before_barrier(passed - 1), before_barrier(passed)),
            _ => (history.effects.len(), history.effects.len()),
        };
        let is_right = history.effects.starts_with(&done) && (least..=most).contains(&done.len());
        assert!(
            is_right,
            "invocation {me} did {done:?}, not {least} to {most} of {:?}; {what}",
            history.effects
        );
    }
}

/// Which of the programs to run. `tests/device` takes the one kind, and `tests/hangs` the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Defined,
    /// After an abort where the flow is not shown to be uniform, the others may not find the aborted one.
    /// Vulkan leaves that undefined, and a GPU may hang.
    MayStray,
}

fn check(seeds: std::ops::Range<u64>, form: Form, mix: Mix, flow: Flow) {
    let (mut device, mut options, mut aborted) = (Device::open(None).unwrap(), RunOptions::default(), 0);
    options.read_back = vec!["0.1".into(), "0.2".into()];
    let (mut checked, mut strayed) = (0, 0);
    for seed in seeds.clone() {
        let generate = |callable: usize| {
            let top =
                Place { depth: callable as u32 + 1, is_uniform: true, may_break: false, may_continue: false };
            Generator { rng: Rng::with_seed(seed * 8 + callable as u64), mix, callable, calls_left: 2 }
                .block(top)
        };
        let functions: Vec<Vec<Statement>> = (0..FUNCTIONS).map(generate).collect();
        let evaluate = |me: usize| {
            let history = History { barriers: vec![0], ..History::default() };
            let mut invocation = Invocation { functions: &functions, me: me as u32, history };
            match invocation.call(FUNCTIONS - 1, 1) {
                Ok(value) => invocation.history.effects.push(value),
                Err(_) => invocation.history.aborts = true,
            }
            invocation.history
        };
        let histories: Vec<History> = (0..*INVOCATIONS).map(evaluate).collect();
        assert!(histories.iter().all(|history| history.effects.len() <= MOST_EFFECTS), "seed {seed}");
        aborted += usize::from(histories.iter().any(|history| history.aborts));

        let (text, words) = module(&functions, form, seed % 2 == 1);
        let what = format!("seed {seed}:\n{text}");
        let mut run = |words: &[u32]| {
            let is_named = |name: &str| {
                bytemuck::cast_slice(words).windows(name.len()).any(|bytes: &[u8]| bytes == name.as_bytes())
            };
            let inputs = [
                ("given", GIVEN.map(|value| value.to_string()).join(",")),
                ("pushed", PUSHED.to_string()),
                ("picture", "5,0,0,0".to_owned()),
            ];
            let used = inputs.into_iter().filter(|(name, _)| is_named(name));
            options.read_back.truncate(2);
            options.read_back.extend(is_named("printf_log").then(|| "0.3".to_owned()));
            options.set = used.map(|(name, value)| (name.to_owned(), Data::parse(&value).unwrap())).collect();
            let job = Job::new(words, &options).unwrap_or_else(|error| panic!("{error}; {what}"));
            device.compile(&job).unwrap().spirv().for_each(|lowered| assert_valid(lowered, &what));
            device.run(&job).unwrap()
        };
        let counting = with_trails(&words);
        let may_stray = histories.iter().any(|history| history.aborts)
            && bytemuck::cast_slice(&counting).windows(14).any(|bytes: &[u8]| bytes == b"vote_and_stray");
        if may_stray != (flow == Flow::MayStray) {
            continue;
        }
        checked += 1;
        assert_effects(&run(&words), &histories, &what);
        let trails = words_of(&run(&counting), "0.2");
        let are_alike = trails[0] > 1 && trails.iter().all(|trail| *trail == trails[0]);
        assert!(are_alike || may_stray, "barriers differ: {trails:?}; {what}");
        strayed += usize::from(!are_alike);
    }
    assert!(checked > 0, "no program of {seeds:?} is of this kind");
    let count = seeds.count();
    let expected = if mix.is_idle { 0..1 } else { count / 4..count };
    assert!(expected.contains(&aborted), "{aborted} programs aborted");
    assert!(mix.has_extras || 4 * strayed <= aborted, "{strayed} of {aborted} passed other barriers");
}

/// `MORE_SEEDS=2000` tries that many more.
fn seeds(first: u64, count: u64) -> std::ops::Range<u64> {
    first..first + count + std::env::var("MORE_SEEDS").map_or(0, |more| more.parse().unwrap())
}

pub fn check_as_compiled(flow: Flow) {
    check(seeds(30, 60), Form::AsCompiled, Mix::default(), flow);
}

pub fn check_optimized(flow: Flow) {
    check(seeds(100_060, 30), Form::Optimized, Mix::default(), flow);
}

pub fn check_with_full_shared_memory(flow: Flow) {
    check(seeds(200_000, 15), Form::SharedMemoryFull, Mix::default(), flow);
}

/// With no abort, none strays.
pub fn check_idle_with_extras() {
    let mix = Mix { has_extras: true, is_idle: true };
    check(seeds(300_000, 12), Form::AsCompiled, mix, Flow::Defined);
    check(seeds(400_000, 6), Form::Optimized, mix, Flow::Defined);
    check(seeds(500_000, 8), Form::OpaqueReturns, mix, Flow::Defined);
}

pub fn check_with_extras(flow: Flow) {
    let mix = Mix { has_extras: true, is_idle: false };
    check(seeds(600_000, 12), Form::AsCompiled, mix, flow);
    check(seeds(700_000, 8), Form::OpaqueReturns, mix, flow);
}
