//! naga gives a statement's arithmetic the line where the earliest of its spans starts. For `*value /= by`
//! that is where the parameter `value` is declared. The load of a whole variable has no span, and so gets line 1.

use naga::{Module, Statement};

use super::naga_statements;

pub fn mend(module: &mut Module) {
    let mut spans = Vec::new();
    naga_statements::visit(module, &mut |_, span, _| spans.push(*span));
    let mut later = spans.iter();
    naga_statements::visit(module, &mut |statement, span, expressions| {
        later.next();
        let Statement::Emit(range) = statement else { return };
        if !span.is_defined() {
            *span = later.clone().copied().find(naga::Span::is_defined).unwrap_or_default();
        }
        let outermost = range.first_and_last().map(|(_, last)| expressions.get_span(last));
        *span = outermost.filter(naga::Span::is_defined).unwrap_or(*span);
    });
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
