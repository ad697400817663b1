//! naga gives a statement's arithmetic the line where the earliest of its spans starts. For `*value /= by`
//! that is where the parameter `value` is declared.

use naga::{Arena, Block, Expression, Module, Statement};

pub fn mend(module: &mut Module) {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        mend_block(&mut function.body, &function.expressions);
    }
}

fn mend_block(block: &mut Block, expressions: &Arena<Expression>) {
    for (statement, span) in block.span_iter_mut() {
        match statement {
            Statement::Emit(range) => {
                let outermost = range.first_and_last().map(|(_, last)| expressions.get_span(last));
                if let Some((span, outermost)) = span.zip(outermost.filter(naga::Span::is_defined)) {
                    *span = outermost;
                }
            }
            Statement::Block(inner) => mend_block(inner, expressions),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                mend_block(first, expressions);
                mend_block(second, expressions);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| mend_block(&mut case.body, expressions))
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "fn scale(value: ptr<function, f32>, by: f32) {\n*value /= by;\n}";

    fn line_of_the_division(module: &Module) -> u32 {
        let body = &module.functions.iter().next().unwrap().1.body;
        let emits = body.span_iter().filter(|(statement, _)| matches!(statement, Statement::Emit(_)));
        emits.last().unwrap().1.location(SOURCE).line_number
    }

    #[test]
    fn is_still_needed() {
        assert_eq!(line_of_the_division(&naga::front::wgsl::parse_str(SOURCE).unwrap()), 1);
    }

    #[test]
    fn arithmetic_has_the_line_of_its_statement() {
        let mut module = naga::front::wgsl::parse_str(SOURCE).unwrap();
        mend(&mut module);
        assert_eq!(line_of_the_division(&module), 2);
    }
}
