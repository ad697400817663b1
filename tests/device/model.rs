//! Writes seeded shaders with calls, loops, shared memory and two passes, and runs them on the host. Each value there
//! carries the inputs that it was computed from, and each invocation lists its events and its lines.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

pub const LANES: usize = 8;
/// Too many to be recorded all at once.
pub const ELEMENTS: usize = 20 * LANES;
const OWN: usize = 3;
const HELPERS: usize = 2;

#[derive(Clone)]
enum Expression {
    Constant(u32),
    Variable(&'static str),
    /// Its index is taken modulo the array's length.
    Element(&'static str, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
}

enum Statement {
    Assign(Expression, Expression),
    /// `a` and `b` as one vector, swapped or not, plus two values.
    AddToPair(bool, [Expression; 2]),
    /// The variable takes the result, and the second argument is `inout`.
    Call(&'static str, usize, Expression, &'static str),
    If(Expression, Block, Block),
    For(&'static str, Expression, Block),
    Break,
    Return(Expression),
}

type Block = Vec<(usize, Statement)>;

/// All the invocations of a workgroup do the block, and then each stores the value to `tile` between two barriers.
struct Phase {
    block: Block,
    line: usize,
    shared: Expression,
}

pub struct Shader {
    pub source: String,
    /// The buffers that it reads and writes.
    buffers: [&'static str; 2],
    helpers: Vec<Block>,
    first_line: usize,
    phases: Vec<Phase>,
    result: (usize, Expression),
}

struct Writer<'a> {
    rng: &'a mut Rng,
    lines: Vec<String>,
    variables: Vec<&'static str>,
    arrays: Vec<&'static str>,
    counters: Vec<&'static str>,
    helpers: usize,
    is_in_main: bool,
}

fn length_of(array: &str) -> usize {
    match array {
        "tile" => LANES,
        "own" => OWN,
        _ => ELEMENTS,
    }
}

impl std::fmt::Display for Expression {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}u"),
            Self::Variable(name) => f.write_str(name),
            Self::Element(array, index) => write!(f, "{array}[({index} + me) % {}u]", length_of(array)),
            Self::Binary(operator, a, b) => write!(f, "({a} {operator} {b})"),
        }
    }
}

impl Writer<'_> {
    fn line(&mut self, text: String) -> usize {
        self.lines.push(text);
        self.lines.len()
    }

    fn expression(&mut self, depth: u32) -> Expression {
        match self.rng.u8(..if depth == 0 { 4 } else { 10 }) {
            0 => Expression::Constant(self.rng.u32(1..50)),
            1..4 => {
                Expression::Variable(self.rng.choice([&self.variables[..], &self.counters].concat()).unwrap())
            }
            4..7 => Expression::Element(
                self.rng.choice(self.arrays.clone()).unwrap(),
                self.expression(depth - 1).into(),
            ),
            _ => Expression::Binary(
                self.rng.choice(["+", "-", "*", "^"]).unwrap(),
                self.expression(depth - 1).into(),
                self.expression(depth - 1).into(),
            ),
        }
    }

    /// Never a constant, which the compiler would fold.
    fn varying(&mut self) -> Expression {
        Expression::Binary("+", Expression::Variable(self.variables[0]).into(), self.expression(1).into())
    }

    fn block(&mut self, depth: u32, may_leave: bool) -> Block {
        let mut block = Vec::from_iter((0..self.rng.u8(1..3)).map(|_| self.statement(depth)));
        match self.rng.u8(..3) {
            0 if may_leave && !self.counters.is_empty() => {
                block.push((self.line("break;".into()), Statement::Break))
            }
            1 if may_leave && !self.is_in_main => block.push(self.return_statement()),
            _ => {}
        }
        block
    }

    fn return_statement(&mut self) -> (usize, Statement) {
        let value = self.expression(2);
        (self.line(format!("return {value};")), Statement::Return(value))
    }

    fn statement(&mut self, depth: u32) -> (usize, Statement) {
        let target = self.rng.choice(self.variables.clone()).unwrap();
        match self.rng.u8(..if depth == 0 { 6 } else { 10 }) {
            0 if self.is_in_main => {
                let (is_swapped, values) = (self.rng.bool(), [self.varying(), self.expression(1)]);
                let text = format!(
                    "pair = pair.{} + uvec2({}, {});",
                    if is_swapped { "yx" } else { "xy" },
                    values[0],
                    values[1]
                );
                (self.line(text), Statement::AddToPair(is_swapped, values))
            }
            1 if self.is_in_main => {
                let (place, value) =
                    (Expression::Element("own", self.expression(0).into()), self.expression(2));
                (self.line(format!("{place} = {value};")), Statement::Assign(place, value))
            }
            2 | 3 if self.helpers > 0 => {
                let (helper, argument, changed) =
                    (self.rng.usize(..self.helpers), self.expression(1), self.variables[1]);
                (
                    self.line(format!("{target} = helper{helper}({argument}, {changed});")),
                    Statement::Call(target, helper, argument, changed),
                )
            }
            6 | 7 => {
                let condition = self.varying();
                let line = self.line(format!("if ({condition} % 3u == 0u) {{"));
                let then = self.block(depth - 1, true);
                self.line("} else {".into());
                let otherwise = self.block(depth - 1, false);
                self.line("}".into());
                (line, Statement::If(condition, then, otherwise))
            }
            8 | 9 => {
                let (counter, bound) = (["i", "j"][self.counters.len()], self.varying());
                let line =
                    self.line(format!("for (uint {counter} = 0u; {counter} < {bound} % 4u; {counter}++) {{"));
                self.counters.push(counter);
                let body = self.block(depth - 1, false);
                self.counters.pop();
                self.line("}".into());
                (line, Statement::For(counter, bound, body))
            }
            _ => {
                let value = self.expression(2);
                (
                    self.line(format!("{target} = {value};")),
                    Statement::Assign(Expression::Variable(target), value),
                )
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct Value {
    pub number: u32,
    pub inputs: BTreeSet<String>,
}

/// Such as `12 value sum 5`, after its line.
pub type Event = String;

pub struct Invocation {
    me: usize,
    variables: BTreeMap<String, Value>,
    pub events: Vec<Event>,
    /// The line of each statement that it has begun, and of each test of a loop.
    pub lines: Vec<usize>,
}

enum Leaving {
    Break,
    Return(Value),
}

/// What an invocation can read beside its own variables.
struct Memory<'a> {
    shader: &'a Shader,
    buffer: &'a [Value],
    tile: &'a [Value],
}

impl Shader {
    pub fn new(rng: &mut Rng, buffers @ [from, to]: [&'static str; 2]) -> Self {
        let head = format!(
            "#version 460\nlayout(local_size_x = {LANES}) in;\nlayout(binding = 0) buffer From_{from} {{ uint {from}[{ELEMENTS}]; }};\n\
             layout(binding = 1) buffer To_{to} {{ uint {to}[{ELEMENTS}]; }};\nshared uint tile[{LANES}];\n#define me gl_GlobalInvocationID.x"
        );
        let (lines, variables, arrays) =
            (head.lines().map(str::to_owned).collect(), vec!["x", "y"], vec![from]);
        let mut writer =
            Writer { rng, lines, variables, arrays, counters: Vec::new(), helpers: 0, is_in_main: false };
        let mut helpers = Vec::new();
        while writer.helpers < HELPERS {
            writer.line(format!("uint helper{}(uint x, inout uint y) {{", writer.helpers));
            let mut body = writer.block(1, false);
            body.push(writer.return_statement());
            writer.line("}".into());
            helpers.push(body);
            writer.helpers += 1;
        }
        let first_line = writer.line(format!("void main() {{ uint a = {from}[me], b = 1u, own[{OWN}] = uint[](2u, 3u, 4u); uvec2 pair = uvec2(5u, 6u);"));
        (writer.variables, writer.is_in_main) = (vec!["a", "b", "pair.x", "pair.y"], true);
        writer.arrays.push("own");
        let phase = |_| {
            let (block, shared) = (writer.block(2, false), writer.varying());
            let line = writer.line(format!(
                "{{ uint sent = {shared}; barrier(); tile[me % {LANES}u] = sent; barrier(); }}"
            ));
            writer.arrays.push("tile");
            Phase { block, line, shared }
        };
        let phases = (0..2).map(phase).collect();
        let shared = Expression::Element("tile", writer.expression(0).into());
        let result = Expression::Binary("+", shared.into(), writer.expression(2).into());
        let line = writer.line(format!("{to}[me] = {result}; }}"));
        Self {
            source: writer.lines.join("\n") + "\n",
            buffers,
            helpers,
            first_line,
            phases,
            result: (line, result),
        }
    }

    /// Each invocation's result, and itself at its end.
    pub fn run(&self, buffer: &[Value]) -> (Vec<Value>, Vec<Invocation>) {
        let (mut results, mut ended) = (Vec::new(), Vec::new());
        for first in (0..ELEMENTS).step_by(LANES) {
            let mut group = Vec::from_iter(
                (first..first + LANES).map(|me| Invocation::start(me, buffer[me].clone(), self.first_line)),
            );
            let mut tile = Vec::new();
            for Phase { block, line, shared } in &self.phases {
                let memory = Memory { shader: self, buffer, tile: &tile };
                let store = |own: &mut Invocation| {
                    own.block(block, &memory);
                    let value = own.evaluate(shared, &memory);
                    own.lines.push(*line);
                    own.events.extend([
                        format!("{line} value sent {}", value.number),
                        format!("{line} barrier"),
                        format!("{line} value tile[{}] {}", own.me % LANES, value.number),
                        format!("{line} barrier"),
                    ]);
                    value
                };
                tile = group.iter_mut().map(store).collect();
            }
            for mut own in group {
                let value = own.evaluate(&self.result.1, &Memory { shader: self, buffer, tile: &tile });
                own.events.push(format!(
                    "{} value {}[{}] {}",
                    self.result.0, self.buffers[1], own.me, value.number
                ));
                results.push(value);
                own.lines.push(self.result.0);
                ended.push(own);
            }
        }
        (results, ended)
    }
}

impl Invocation {
    fn start(me: usize, a: Value, line: usize) -> Self {
        let constants = ["b", "own[0]", "own[1]", "own[2]", "pair.x", "pair.y"].into_iter().zip(1..);
        let mut variables = BTreeMap::from_iter(
            constants.map(|(name, number)| (name.to_owned(), Value { number, ..Value::default() })),
        );
        let events = [&format!("a {}", a.number), "b 1", "own [2,3,4]", "pair [5,6]"]
            .map(|value| format!("{line} value {value}"))
            .to_vec();
        variables.insert("a".to_owned(), a);
        Self { me, variables, events, lines: vec![line] }
    }

    fn index(&self, array: &str, index: &Expression, memory: &Memory) -> usize {
        self.evaluate(index, memory).number.wrapping_add(self.me as u32) as usize % length_of(array)
    }

    fn evaluate(&self, expression: &Expression, memory: &Memory) -> Value {
        match expression {
            Expression::Constant(number) => Value { number: *number, ..Value::default() },
            Expression::Variable(name) => self.variables[*name].clone(),
            Expression::Element(array, index) => match (*array, self.index(array, index, memory)) {
                ("own", index) => self.variables[&format!("own[{index}]")].clone(),
                ("tile", index) => memory.tile[index].clone(),
                (_, index) => memory.buffer[index].clone(),
            },
            Expression::Binary(operator, a, b) => {
                combine(operator, self.evaluate(a, memory), self.evaluate(b, memory))
            }
        }
    }

    fn assign(&mut self, line: usize, name: &str, value: Value) {
        self.events.push(format!("{line} value {name} {}", value.number));
        self.variables.insert(name.to_owned(), value);
    }

    fn block(&mut self, block: &Block, memory: &Memory) -> Option<Leaving> {
        block.iter().find_map(|(line, statement)| self.statement(*line, statement, memory))
    }

    fn statement(&mut self, line: usize, statement: &Statement, memory: &Memory) -> Option<Leaving> {
        self.lines.push(line);
        match statement {
            Statement::Assign(Expression::Element(array, index), value) => self.assign(
                line,
                &format!("{array}[{}]", self.index(array, index, memory)),
                self.evaluate(value, memory),
            ),
            Statement::Assign(variable, value) => {
                self.assign(line, &variable.to_string(), self.evaluate(value, memory))
            }
            Statement::AddToPair(is_swapped, values) => {
                let names = ["pair.x", "pair.y"];
                let sums = [0, 1].map(|at| {
                    combine(
                        "+",
                        self.variables[names[at ^ usize::from(*is_swapped)]].clone(),
                        self.evaluate(&values[at], memory),
                    )
                });
                self.events.push(format!("{line} value pair [{},{}]", sums[0].number, sums[1].number));
                self.variables.extend(names.map(str::to_owned).into_iter().zip(sums));
            }
            Statement::Call(target, helper, argument, changed) => {
                let [x, y] = [self.evaluate(argument, memory), self.variables[*changed].clone()];
                self.events
                    .push(format!(r#"{line} call helper{helper} {{"x":{},"y":{}}}"#, x.number, y.number));
                let callers = std::mem::replace(
                    &mut self.variables,
                    BTreeMap::from([("x".to_owned(), x), ("y".to_owned(), y)]),
                );
                let Some(Leaving::Return(result)) = self.block(&memory.shader.helpers[*helper], memory)
                else {
                    unreachable!()
                };
                let y = std::mem::replace(&mut self.variables, callers).remove("y").unwrap();
                self.assign(line, changed, y);
                self.assign(line, target, result);
            }
            Statement::If(condition, then, otherwise) => {
                let holds = self.evaluate(condition, memory).number.is_multiple_of(3);
                self.events.push(format!("{line} branch {holds}"));
                return self.block(if holds { then } else { otherwise }, memory);
            }
            Statement::For(counter, bound, body) => {
                for index in 0.. {
                    self.assign(line, counter, Value { number: index, ..Value::default() });
                    if index >= self.evaluate(bound, memory).number % 4 {
                        break;
                    }
                    self.events.push(format!("{line} iteration {index}"));
                    match self.block(body, memory) {
                        Some(Leaving::Break) => break,
                        None => self.lines.push(line),
                        returned => return returned,
                    }
                }
            }
            Statement::Break => return Some(Leaving::Break),
            Statement::Return(value) => {
                let value = self.evaluate(value, memory);
                self.events.push(format!("{line} return {}", value.number));
                return Some(Leaving::Return(value));
            }
        }
        None
    }
}

fn combine(operator: &str, a: Value, b: Value) -> Value {
    let number = match operator {
        "+" => a.number.wrapping_add(b.number),
        "-" => a.number.wrapping_sub(b.number),
        "*" => a.number.wrapping_mul(b.number),
        _ => a.number ^ b.number,
    };
    Value { number, inputs: &a.inputs | &b.inputs }
}
