//! Lays an abort's message out as `VK_KHR_shader_abort` hands it to the program: as its type says.

use crate::ir::Shader;
use crate::ir::analysis::ConstantValues;
use crate::ir::layout::{Layout, Layouts, Shape};
use crate::limits;
use crate::spirv::Id;

/// A format of the largest size, and a record of it with room for any padding.
const LARGEST_MESSAGE: u64 = 2 * limits::FORMAT_BYTES as u64;

/// One abort's message, less the values that only its record has.
#[derive(Clone, Debug)]
#[cfg_attr(not(has_layer), allow(dead_code, reason = "only the layer's parent makes messages"))]
pub struct Placement {
    /// Zeros, and the text.
    template: Vec<u8>,
    /// The offset and size of each scalar of the arguments, in a record's order.
    scalars: Vec<(usize, usize)>,
}

impl Placement {
    /// `text` is the message's first member, where that is a string. None if the type has no layout.
    pub fn new(shader: &Shader, constants: &ConstantValues, ty: Id, text: Option<&[u8]>) -> Option<Self> {
        let layout = Layouts::new(shader, constants).of(ty).ok()?;
        if layout.size > LARGEST_MESSAGE {
            return None;
        }
        let mut placement = Self { template: vec![0; layout.size as usize], scalars: Vec::new() };
        list_scalars(&layout, 0, &mut placement.scalars);
        if let Some(text) = text {
            let in_text = match &layout.shape {
                Shape::Struct(members) => members.first()?.layout.scalars,
                _ => layout.scalars,
            };
            let places = placement.scalars.drain(..in_text as usize);
            for (at, &byte) in places.flat_map(|(offset, size)| offset..offset + size).zip(text) {
                placement.template[at] = byte;
            }
        }
        Some(placement)
    }

    /// The message, given the bytes of each scalar of the arguments.
    #[cfg(has_layer)]
    pub fn fill<'a>(&self, values: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        let mut message = self.template.clone();
        for (&(offset, size), value) in self.scalars.iter().zip(values) {
            // A record widens a bfloat16 to a float, whose top half it is.
            let bytes = &value[value.len().saturating_sub(size)..];
            message[offset..offset + bytes.len()].copy_from_slice(bytes);
        }
        message
    }
}

fn list_scalars(layout: &Layout, offset: u64, scalars: &mut Vec<(usize, usize)>) {
    match &layout.shape {
        // The second holds only where parts overlap.
        _ if layout.size == 0 || scalars.len() as u64 > LARGEST_MESSAGE => {}
        Shape::Array { element, length, stride } => {
            (0..length.unwrap_or(0))
                .for_each(|index| list_scalars(element, offset + index * stride, scalars));
        }
        Shape::Struct(members) => {
            members.iter().for_each(|member| list_scalars(&member.layout, offset + member.offset, scalars));
        }
        _ => scalars.push((offset as usize, layout.size as usize)),
    }
}
