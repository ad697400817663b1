//! Random structured shaders with prints, stores and aborts, against an evaluation on the host.

use fastrand::Rng;
use vkprintf::run::{Device, Job, RunOptions, Status};

use crate::support::{Folder, assert_valid, glsl};

const INVOCATIONS: u32 = 8;
const SLOTS: u32 = 4;
const FUNCTIONS: usize = 3;

enum Expr {
    Constant(u32),
    X,
    Me,
    Add(Box<[Expr; 2]>),
    Call(usize, Box<Expr>),
    Choose(Box<Condition>, Box<[Expr; 2]>),
}

enum Condition {
    Divisible(Expr, u32),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}

enum Statement {
    Assign(Expr),
    Print(u32, Expr),
    Store(u32, Expr),
    Abort(u32),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// At most three rounds, with a condition and a continue expression that may both abort.
    For(Condition, Expr, Vec<Statement>),
    DoWhile(Condition, Vec<Statement>),
    /// The first case falls through to the second.
    Switch(Expr, [Vec<Statement>; 3]),
    Break,
    Continue,
    Return(Expr),
}

struct Generator {
    rng: Rng,
    /// Calls go to earlier functions only, and are few, since drivers inline them all.
    callable: usize,
    calls_left: u32,
}

impl Generator {
    fn expr(&mut self, depth: u32) -> Expr {
        match self.rng.u8(..if depth == 0 { 3 } else { 8 }) {
            0 => Expr::Constant(self.rng.u32(..9)),
            1 => Expr::X,
            2 => Expr::Me,
            3 => Expr::Choose(
                Box::new(self.condition(depth - 1)),
                Box::new([self.expr(depth - 1), self.expr(depth - 1)]),
            ),
            5.. if self.callable > 0 && self.calls_left > 0 => {
                self.calls_left -= 1;
                Expr::Call(self.rng.usize(..self.callable), Box::new(self.expr(depth - 1)))
            }
            _ => Expr::Add(Box::new([self.expr(depth - 1), self.expr(depth - 1)])),
        }
    }

    fn condition(&mut self, depth: u32) -> Condition {
        match self.rng.u8(..if depth == 0 { 1 } else { 4 }) {
            2 => Condition::And(Box::new([self.condition(depth - 1), self.condition(depth)])),
            3 => Condition::Or(Box::new([self.condition(depth - 1), self.condition(depth)])),
            _ => Condition::Divisible(Expr::Add(Box::new([self.expr(depth), Expr::Me])), self.rng.u32(2..5)),
        }
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> Vec<Statement> {
        (0..self.rng.u8(1..3) + u8::from(depth == 2)).map(|_| self.statement(depth, in_loop)).collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        let exit = match self.rng.u8(..if depth == 0 { 7 } else { 13 }) {
            0 => return Statement::Assign(self.expr(2)),
            1 => return Statement::Print(self.rng.u32(..1000), self.expr(1)),
            2 => return Statement::Store(self.rng.u32(..SLOTS), self.expr(1)),
            3 if in_loop => {
                [Statement::Break, Statement::Continue].into_iter().nth(self.rng.usize(..2)).unwrap()
            }
            4 => Statement::Return(self.expr(1)),
            3..7 => Statement::Abort(self.rng.u32(..1000)),
            7 => {
                return Statement::If(
                    self.condition(1),
                    self.block(depth - 1, in_loop),
                    self.block(depth - 1, in_loop),
                );
            }
            8 => return Statement::DoWhile(self.condition(1), self.block(depth - 1, true)),
            9 => return Statement::Switch(self.expr(1), [(); 3].map(|()| self.block(0, false))),
            _ => {
                let step = self.expr(2);
                return Statement::For(self.condition(1), step, self.block(depth - 1, true));
            }
        };
        Statement::If(
            Condition::And(Box::new([self.condition(0), self.condition(0)])),
            vec![exit],
            Vec::new(),
        )
    }
}

impl std::fmt::Display for Expr {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}u"),
            Self::X => write!(f, "x"),
            Self::Me => write!(f, "gl_LocalInvocationIndex"),
            Self::Add(both) => write!(f, "({} + {})", both[0], both[1]),
            Self::Call(function, argument) => write!(f, "f{function}({argument})"),
            Self::Choose(condition, both) => write!(f, "({condition} ? {} : {})", both[0], both[1]),
        }
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Divisible(value, by) => write!(f, "({value} % {by}u == 0u)"),
            Self::And(both) => write!(f, "({} && {})", both[0], both[1]),
            Self::Or(both) => write!(f, "({} || {})", both[0], both[1]),
        }
    }
}

/// `abort` starts a call that takes the rest of a format and its arguments.
fn source(block: &[Statement], abort: &str) -> String {
    let inner = |block: &[Statement]| source(block, abort);
    let line = |statement: &Statement| match statement {
        Statement::Assign(value) => format!("x = {value};"),
        Statement::Print(tag, value) => format!("debugPrintfEXT(\"{tag} %u\", {value});"),
        Statement::Store(slot, value) => {
            format!("slots[{SLOTS}u * gl_LocalInvocationIndex + {slot}u] = {value} + 1u;")
        }
        Statement::Abort(tag) => format!("{abort} {tag} %u\", x);"),
        Statement::If(condition, then, otherwise) => {
            format!("if ({condition}) {{\n{}}} else {{\n{}}}", inner(then), inner(otherwise))
        }
        Statement::For(stop, step, body) => {
            format!("for (uint k = 0u; k < 3u && !{stop}; x = {step}, k++) {{\n{}}}", inner(body))
        }
        Statement::DoWhile(stop, body) => {
            format!("{{ uint k = 0u; do {{\n{}}} while (++k < 3u && !{stop}); }}", inner(body))
        }
        Statement::Switch(value, [a, b, c]) => {
            format!(
                "switch ({value} % 3u) {{\ncase 0u: {}case 1u: {}break;\ndefault: {}}}",
                inner(a),
                inner(b),
                inner(c)
            )
        }
        Statement::Break => "break;".into(),
        Statement::Continue => "continue;".into(),
        Statement::Return(value) => format!("return {value};"),
    };
    block.iter().map(|statement| line(statement) + "\n").collect()
}

enum Exit {
    Break,
    Continue,
    Return(u32),
    Abort(String),
}

struct Invocation<'a> {
    functions: &'a [Vec<Statement>],
    me: u32,
    messages: &'a mut Vec<String>,
    slots: &'a mut [u32],
}

impl Invocation<'_> {
    fn call(&mut self, function: usize, mut x: u32) -> Result<u32, Exit> {
        match self.block(&self.functions[function], &mut x) {
            Ok(()) => Ok(x),
            Err(Exit::Return(value)) => Ok(value),
            Err(abort) => Err(abort),
        }
    }

    fn value(&mut self, expr: &Expr, x: u32) -> Result<u32, Exit> {
        match expr {
            Expr::Constant(value) => Ok(*value),
            Expr::X => Ok(x),
            Expr::Me => Ok(self.me),
            Expr::Add(both) => Ok(self.value(&both[0], x)?.wrapping_add(self.value(&both[1], x)?)),
            Expr::Call(function, argument) => {
                self.value(argument, x).and_then(|argument| self.call(*function, argument))
            }
            Expr::Choose(condition, both) => {
                self.holds(condition, x).and_then(|holds| self.value(&both[usize::from(!holds)], x))
            }
        }
    }

    fn holds(&mut self, condition: &Condition, x: u32) -> Result<bool, Exit> {
        Ok(match condition {
            Condition::Divisible(value, by) => self.value(value, x)?.is_multiple_of(*by),
            Condition::And(both) => self.holds(&both[0], x)? && self.holds(&both[1], x)?,
            Condition::Or(both) => self.holds(&both[0], x)? || self.holds(&both[1], x)?,
        })
    }

    /// Whether the loop goes on.
    fn round(&mut self, body: &[Statement], x: &mut u32) -> Result<bool, Exit> {
        match self.block(body, x) {
            Ok(()) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    fn block(&mut self, block: &[Statement], x: &mut u32) -> Result<(), Exit> {
        block.iter().try_for_each(|statement| self.statement(statement, x))
    }

    fn statement(&mut self, statement: &Statement, x: &mut u32) -> Result<(), Exit> {
        let mut rounds = 0..3;
        match statement {
            Statement::Assign(value) => *x = self.value(value, *x)?,
            Statement::Print(tag, value) => {
                self.value(value, *x).map(|value| self.messages.push(format!("{tag} {value}")))?
            }
            Statement::Store(slot, value) => {
                self.slots[*slot as usize] = self.value(value, *x)?.wrapping_add(1)
            }
            Statement::Abort(tag) => return Err(Exit::Abort(format!(" {tag} {x}"))),
            Statement::If(condition, then, otherwise) => self
                .holds(condition, *x)
                .and_then(|holds| self.block(if holds { then } else { otherwise }, x))?,
            Statement::For(stop, step, body) => {
                while rounds.next().is_some() && !self.holds(stop, *x)? && self.round(body, x)? {
                    *x = self.value(step, *x)?;
                }
            }
            Statement::DoWhile(stop, body) => {
                while self.round(body, x)? && rounds.next() < Some(2) && !self.holds(stop, *x)? {}
            }
            Statement::Switch(value, cases) => {
                let taken = [&cases[..2], &cases[1..2], &cases[2..]][self.value(value, *x)? as usize % 3];
                taken.iter().try_for_each(|case| self.block(case, x))?;
            }
            Statement::Break => return Err(Exit::Break),
            Statement::Continue => return Err(Exit::Continue),
            Statement::Return(value) => return Err(Exit::Return(self.value(value, *x)?)),
        }
        Ok(())
    }
}

/// Optimizers that predate `OpAbortKHR` still take a rust-gpu panic, and give phis and inlined loops.
/// A loop that may be waiting, though it never runs, changes how every abort is lowered.
fn module(functions: &[Vec<Statement>], optimize: bool, may_wait: bool) -> (String, Vec<u32>) {
    let abort = if optimize { "debugPrintfEXT(\"[Rust panicked at" } else { "abortEXT(\"at" };
    let mut text = format!(
        "layout(local_size_x = {INVOCATIONS}) in;\nlayout(binding = 0) buffer Slots {{ uint slots[{}]; }};\n",
        INVOCATIONS * SLOTS
    );
    text.extend(
        functions
            .iter()
            .enumerate()
            .map(|(index, body)| format!("uint f{index}(uint x) {{\n{}return x;\n}}\n", source(body, abort))),
    );
    let wait = if may_wait { "while (atomicOr(slots[0], 0u) == 12345u) {}" } else { "" };
    text += &format!("void main() {{ {wait} debugPrintfEXT(\"end %u\", f{}(1u)); }}\n", FUNCTIONS - 1);
    let (folder, words) = (Folder::new(), glsl(&text));
    if optimize {
        folder
            .write("in.spv", bytemuck::cast_slice(&words))
            .tool("spirv-opt -O --preserve-bindings in.spv -o out.spv");
    }
    (text, if optimize { folder.words("out.spv") } else { words })
}

fn check(seeds: std::ops::Range<u64>, optimize: bool) {
    let (mut device, mut options, mut aborted) = (Device::open(None).unwrap(), RunOptions::default(), 0);
    options.read_back.push("0.0".into());
    for seed in seeds.clone() {
        let generate = |callable| {
            Generator { rng: Rng::with_seed(seed * 8 + callable as u64), callable, calls_left: 3 }
                .block(callable.max(1) as u32, false)
        };
        let functions: Vec<Vec<Statement>> = (0..FUNCTIONS).map(generate).collect();
        let (mut messages, mut slots, mut aborts) =
            (Vec::new(), [0; (INVOCATIONS * SLOTS) as usize], Vec::new());
        for (me, slots) in (0..).zip(slots.chunks_mut(SLOTS as usize)) {
            match (Invocation { functions: &functions, me, messages: &mut messages, slots })
                .call(FUNCTIONS - 1, 1)
            {
                Ok(value) => messages.push(format!("end {value}")),
                Err(Exit::Abort(text)) => aborts.push((Some([me, 0, 0]), text)),
                Err(_) => unreachable!("a call ends every other exit"),
            }
        }

        let (text, words) = module(&functions, optimize, seed % 2 == 1);
        let job = Job::new(&words, &options).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        device.compile(&job).unwrap().spirv().for_each(|lowered| assert_valid(lowered, &text));
        let outcome = device.run(&job).unwrap();
        let (log, stored) = (outcome.log(), outcome.contents("0.0").unwrap().to_bytes());
        assert_eq!(
            log.messages().map(|message| message.to_string()).collect::<Vec<_>>(),
            messages,
            "seed {seed}:\n{text}"
        );
        assert_eq!(bytemuck::pod_collect_to_vec::<u8, u32>(&stored), slots, "seed {seed}:\n{text}");
        assert_eq!(outcome.status() == Status::Aborted, !aborts.is_empty(), "seed {seed}:\n{text}");
        if let Some(abort) = log.abort_message() {
            assert!(
                aborts
                    .iter()
                    .any(|(who, text)| *who == abort.invocation() && abort.to_string().ends_with(text)),
                "seed {seed}"
            );
            aborted += 1;
        }
    }
    assert!(aborted * 3 > seeds.count(), "only {aborted} programs aborted");
}

#[test]
fn programs_with_aborts_do_what_the_host_does() {
    check(0..200, false);
}

#[test]
fn optimized_programs_with_panics_do_what_the_host_does() {
    check(200..300, true);
}
