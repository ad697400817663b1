//! What is stored to an image: how many of its channels are kept, and the check `nan` for one that they cannot hold.

use super::message_builder::MessageBuilder;
use super::reporter::{Fault, Reporter};
use super::scene::Scene;
use super::values::{and, booleans, count_of};
use super::{images, nan};
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::passes::TexelFormat;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::Role;
use crate::spirv::{Id, ImageFormat, Instruction, Op};

/// As the shader states it, or else as the pipeline knows it.
pub fn format_of(shader: &Shader, scene: &Scene, image: Id) -> Option<TexelFormat> {
    let TypeInfo::Image(ty) = shader.types().info(shader.types().of(image)) else { return None };
    let Some(stated) = ImageFormat::from_u32(ty.format).filter(|&format| format != ImageFormat::Unknown)
    else {
        let known = &scene.settings.pipeline.as_ref()?.texel_formats;
        let sources = scene.provenance.sources_of([image]);
        let mut formats = sources.iter().filter_map(|source| known.get(source).copied());
        return formats.next().filter(|first| formats.all(|other| other == *first));
    };
    let name = format!("{stated:?}").to_lowercase();
    let channels = if name.contains('a') {
        4
    } else {
        ["r", "g", "b"].iter().filter(|one| name.contains(**one)).count()
    };
    let float_bits = [64, 32, 16, 11].into_iter().find(|bits| name.contains(&format!("{bits}f")));
    Some(TexelFormat { channels: channels as u32, float_bits })
}

/// The greatest number that a format of small floats holds. All of them have a half's five bits of exponent.
fn greatest_small_float(format: TexelFormat) -> Option<u32> {
    match format.float_bits? {
        16 => Some(65_504),
        11 => Some(65_024),
        // With a shared exponent.
        9 => Some(65_408),
        _ => None,
    }
}

pub fn check_overflow(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, instruction: &Instruction) {
    let operands = Vec::from_iter(instruction.ids());
    let (Op::ImageWrite, &[image, _, texel, ..]) = (instruction.op(), &operands[..]) else { return };
    let format = format_of(e.shader, scene, image);
    let greatest = format.and_then(greatest_small_float);
    if format.is_some() && greatest.is_none() {
        return;
    }
    let Some(mut overflows) = nan::overflows_a_half(e, texel) else { return };
    let Some((format, greatest)) = format.zip(greatest) else {
        let text = "whether an image with no stated format can hold a number that is too large for 16 bits";
        let fault = Fault::new(e, scene, Check::Nan, overflows, MessageBuilder::default().text(text));
        return reporter.raise(e, scene, fault.in_role(Role::Unchecked), Id::NONE);
    };
    if count_of(e, texel) > format.channels {
        let is_kept = booleans(e, (1 << format.channels) - 1, count_of(e, texel));
        overflows = and(e, overflows, is_kept);
    }
    let description = MessageBuilder::default().value(e.shader, texel).text(" is stored to ");
    let description = description
        .name(e.shader, &images::name_of(e, scene, image))
        .text(&format!(", whose channels hold at most {greatest}"));
    let fault = Fault::new(e, scene, Check::Nan, overflows, description);
    reporter.raise(e, scene, fault, Id::NONE);
}
