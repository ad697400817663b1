//! Gives a module that has no lines those of its printed IR.

use crate::Result;
use crate::ir::Shader;
use crate::ir::lines::Line;
use crate::passes::{Context, Progress, Settings};

pub fn is_on(settings: &Settings) -> bool {
    settings.is_debugged
}

/// It must be the first pass, since a debugger shows the listing of the module as it was given.
pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(listing) = shader.listing_as_source() else { return Ok(false) };
    let file = shader.declare().string(&listing.name);
    for (function, listed) in listing.functions.iter().enumerate() {
        let endings = Vec::from_iter(
            shader.functions[function].blocks.iter().map(|block| (block.ending(), block.body.len() - 1)),
        );
        shader.rewrite_function(function, |e, position, instruction| {
            // Nothing may stand between a merge instruction and its branch, which are printed as one.
            let (ending, last) = endings[position.block];
            let printed = if position.index == ending { last } else { position.index };
            if let Some(number) = listed.blocks[position.block][printed].filter(|_| position.admits_code) {
                e.push(Line { file, number }.marker());
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    context.has_listed_lines = true;
    Ok(true)
}
