//! Walks the statements of a module of naga's, for the mends beside this file.

use naga::{Arena, Block, Expression, Module, Span, Statement};

/// Calls `visitor` with each statement at any depth, its span, and the expressions of its function.
pub fn visit(module: &mut Module, visitor: &mut impl FnMut(&mut Statement, &mut Span, &Arena<Expression>)) {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        visit_block(&mut function.body, &mut |statement, span| {
            visitor(statement, span, &function.expressions)
        });
    }
}

fn visit_block(block: &mut Block, visitor: &mut impl FnMut(&mut Statement, &mut Span)) {
    for (statement, span) in block.span_iter_mut() {
        visitor(statement, span.unwrap_or(&mut Span::default()));
        match statement {
            Statement::Block(inner) => visit_block(inner, visitor),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                visit_block(first, visitor);
                visit_block(second, visitor);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| visit_block(&mut case.body, visitor))
            }
            _ => {}
        }
    }
}
