//! The vertex shader that covers a fragment shader's target with one triangle.

use std::collections::BTreeMap;

use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::reflect::Varying;
use crate::ir::{BinaryOp, Builder, BuiltIn, Cursor, Shader, Type, Value};

/// Location 0 gets the screen coordinate from 0 to 1, and every other input zero.
pub fn vertex_shader(inputs: &BTreeMap<u32, Varying>) -> Result<Shader> {
    let mut shader = Shader::vertex();
    (shader.name, shader.internal) = (Some("fullscreen_triangle".to_owned()), true);
    shader.edit(Cursor::End, |b| {
        let (u, v) = (coordinate(b, 1)?, coordinate(b, 0)?);
        let (zero, one) = (b.constant(0f32), b.constant(1f32));
        let [x, y] = [u, v].map(|unit| {
            b.binary(BinaryOp::Add, unit, unit).and_then(|twice| b.binary(BinaryOp::Sub, twice, one))
        });
        let (position, clip) = (b.position()?, b.vector(&[x?, y?, zero, one])?);
        b.store(position, clip)?;
        for (&location, input) in inputs {
            let ty = input_type(input)?;
            let components =
                if location == 0 && input.scalar.is_float() { [u, v, zero, zero] } else { [zero; 4] };
            let value =
                if input.count == 1 { components[0] } else { b.vector(&components[..input.count as usize])? };
            let (output, value) = (b.output(location, ty)?, b.convert(value, ty)?);
            b.store(output, value)?;
        }
        Ok(())
    })?;
    Ok(shader)
}

/// The corners are (0, 0), (2, 0) and (0, 2): bit 1 of the vertex index, after a shift.
fn coordinate(b: &mut Builder, shift: u32) -> Result<Value> {
    let (index, shift, two) = (b.builtin(BuiltIn::VertexIndex)?, b.constant(shift), b.constant(2u32));
    let shifted = b.binary(BinaryOp::Shl, index, shift)?;
    let corner = b.binary(BinaryOp::And, shifted, two)?;
    b.convert(corner, Type::F32)
}

fn input_type(input: &Varying) -> Result<Type> {
    let scalar = match input.scalar {
        Scalar::F32 => Type::F32,
        Scalar::I32 => Type::I32,
        Scalar::U32 => Type::U32,
        Scalar::F64 => Type::F64,
        Scalar::I64 => Type::I64,
        Scalar::U64 => Type::U64,
        other => {
            return Err(error!(
                Usage,
                "cannot feed the input `{}`: it is {}",
                input.name.as_deref().unwrap_or("?"),
                other.described()
            ));
        }
    };
    Ok(scalar.vector(input.count as u8))
}
