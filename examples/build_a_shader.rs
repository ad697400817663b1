//! Makes a compute shader with the builder, prints its IR, and runs it. Each invocation counts the
//! Collatz steps from its own number down to 1.

use vkprintf::ir::{BinaryOp, Builder, BuiltIn, Comparison, Cursor, Shader, Value};
use vkprintf::run::{Device, Job, RunOptions};

/// Half of an even number; three times an odd one, plus one.
fn next(b: &mut Builder, n: Value) -> vkprintf::Result<Value> {
    let [one, three] = [1u32, 3].map(|value| b.constant(value));
    let low_bit = b.binary(BinaryOp::And, n, one)?;
    let is_odd = b.compare(Comparison::Equal, low_bit, one)?;
    b.push_if(is_odd)?;
    let tripled = b.binary(BinaryOp::Mul, n, three)?;
    let up = b.binary(BinaryOp::Add, tripled, one)?;
    b.push_else()?;
    let down = b.binary(BinaryOp::Shr, n, one)?;
    b.pop_if()?;
    b.phi(up, down)
}

fn main() -> vkprintf::Result<()> {
    let mut shader = Shader::compute([4, 1, 1]);
    shader.name = Some("collatz".to_owned());
    shader.edit(Cursor::End, |b| {
        let [zero, one, five] = [0u32, 1, 5].map(|value| b.constant(value));
        let index = b.builtin(BuiltIn::LocalInvocationIndex)?;
        let start = b.binary(BinaryOp::Add, index, five)?;
        let (number, steps) = (b.variable("number", start)?, b.variable("steps", zero)?);

        b.push_loop();
        let n = b.load(number)?;
        let is_done = b.compare(Comparison::Equal, n, one)?;
        b.break_if(is_done)?;
        let (n, count) = (next(b, n)?, b.load(steps)?);
        let count = b.binary(BinaryOp::Add, count, one)?;
        b.store(number, n)?;
        b.store(steps, count)?;
        b.pop_loop()?;

        let count = b.load(steps)?;
        b.printf_fmt("%u takes %u steps\n", &[start, count]).map(drop)
    })?;
    println!("{shader}");

    let outcome = Device::open(None)?.run(&Job::from_shader(shader, &RunOptions::default())?)?;
    let text: String = outcome.log().messages().map(|message| message.to_string()).collect();
    print!("{text}");
    assert_eq!(text, "5 takes 5 steps\n6 takes 8 steps\n7 takes 16 steps\n8 takes 3 steps\n");
    Ok(())
}
