//! Which part of its memory an access covers.

use std::ops::Range;

use crate::ir::Shader;
use crate::ir::analysis::{ConstantValues, Step};
use crate::ir::parts::TypeInfo;
use crate::spirv::{Decoration, Id};

/// Of the scalars that one access covers.
const MOST_SCALARS: usize = 1 << 16;
const ADDRESS_BYTES: u32 = 8;

/// A matrix's stride and whether it is row-major, which its struct states for it.
type MatrixOrder = Option<(u32, bool)>;

/// It starts at the constant plus each term's index times its stride.
#[derive(Default)]
pub struct Footprint {
    pub constant: u32,
    pub terms: Vec<Term>,
    /// From that start, in order.
    pub runs: Vec<Range<u32>>,
    /// The size of its smallest scalar.
    pub least_size: u32,
}

#[derive(Clone, Copy)]
pub struct Term {
    /// Which step it is.
    pub depth: usize,
    pub index: Id,
    pub stride: u32,
}

#[derive(Clone, Copy)]
pub struct Measure<'a> {
    shader: &'a Shader,
    /// None if a pipeline may still change the specialization constants.
    constants: Option<&'a ConstantValues>,
    /// Whether it counts bytes, as the decorations say. Otherwise it counts scalars.
    has_layout: bool,
}

impl<'a> Measure<'a> {
    pub fn in_bytes(shader: &'a Shader, constants: Option<&'a ConstantValues>) -> Self {
        Self { shader, constants, has_layout: true }
    }

    /// For memory whose layout is the driver's secret.
    pub fn in_scalars(shader: &'a Shader, constants: Option<&'a ConstantValues>) -> Self {
        Self { shader, constants, has_layout: false }
    }

    /// Of an access to a value of the type `accessed`, at the end of `steps`. Of a vector or a struct,
    /// only some `parts` may count. A step that moves the pointer itself adds nothing.
    pub fn footprint(self, steps: &[Step], accessed: Id, parts: Option<u32>) -> Option<Footprint> {
        let (mut footprint, mut order) = (Footprint::default(), None);
        for (depth, &Step { container, index }) in
            steps.iter().enumerate().filter(|(_, step)| step.container.is_some())
        {
            let known = self.shader.constants().bits(index).map(|bits| bits as u32);
            let offset = if let TypeInfo::Struct(_) = self.shader.types().info(container) {
                order = self.order_of(container, known? as usize);
                self.member_offset(container, known? as usize)?
            } else {
                let stride = self.stride(container, order)?;
                footprint.terms.extend(known.is_none().then_some(Term { depth, index, stride }));
                known.unwrap_or(0).wrapping_mul(stride)
            };
            footprint.constant = footprint.constant.wrapping_add(offset);
        }

        let mut scalars: Vec<Range<u32>> = Vec::new();
        self.list_scalars(accessed, order, 0, parts, &mut scalars)?;
        footprint.least_size = scalars.iter().map(|scalar| scalar.end - scalar.start).min().unwrap_or(1);
        scalars.sort_by_key(|scalar| scalar.start);
        for scalar in scalars {
            match footprint.runs.last_mut() {
                Some(run) if run.end == scalar.start => run.end = scalar.end,
                _ => footprint.runs.push(scalar),
            }
        }
        Some(footprint)
    }

    fn list_scalars(
        self,
        ty: Id,
        order: MatrixOrder,
        start: u32,
        parts: Option<u32>,
        scalars: &mut Vec<Range<u32>>,
    ) -> Option<()> {
        let types = self.shader.types();
        let counts = |part: usize| parts.is_none_or(|bits| bits >> part & 1 != 0);
        if let TypeInfo::Struct(members) = types.info(ty) {
            for (index, &member) in members.iter().enumerate().filter(|(index, _)| counts(*index)) {
                let start = start.checked_add(self.member_offset(ty, index)?)?;
                self.list_scalars(member, self.order_of(ty, index), start, None, scalars)?;
            }
        } else if types.child(ty, 0).is_some() {
            let stride = self.stride(ty, order)?;
            for index in (0..self.length(ty)?).filter(|&index| counts(index as usize)) {
                self.list_scalars(
                    types.child(ty, 0),
                    order,
                    start.checked_add(index.checked_mul(stride)?)?,
                    None,
                    scalars,
                )?;
            }
        } else {
            scalars.push(start..start.checked_add(self.scalar_size(ty)?)?);
        }
        (scalars.len() <= MOST_SCALARS).then_some(())
    }

    fn order_of(self, ty: Id, member: usize) -> MatrixOrder {
        let get = |decoration: Decoration| self.shader.annotations.get((ty, member), decoration);
        get(Decoration::MatrixStride).map(|stride| (stride, get(Decoration::RowMajor).is_some()))
    }

    fn member_offset(self, ty: Id, member: usize) -> Option<u32> {
        if self.has_layout {
            return self.shader.annotations.get((ty, member), Decoration::Offset);
        }
        (0..member).try_fold(0, |sum: u32, earlier| {
            sum.checked_add(self.count_scalars(self.shader.types().child(ty, earlier))?)
        })
    }

    /// From one element, column or component to the next. Never zero.
    fn stride(self, container: Id, order: MatrixOrder) -> Option<u32> {
        let types = self.shader.types();
        let part = types.child(container, 0);
        let stride = match (types.info(container), order) {
            _ if !self.has_layout => self.count_scalars(part),
            (TypeInfo::Array { .. }, _) => self.shader.annotations.get(container, Decoration::ArrayStride),
            (TypeInfo::Matrix { .. }, Some((stride, false)))
            | (TypeInfo::Vector { .. }, Some((stride, true))) => Some(stride),
            (TypeInfo::Matrix { .. }, Some((_, true))) => self.scalar_size(types.child(part, 0)),
            (TypeInfo::Vector { .. }, _) => self.scalar_size(part),
            _ => None,
        };
        stride.filter(|&stride| stride > 0)
    }

    fn count_scalars(self, ty: Id) -> Option<u32> {
        let types = self.shader.types();
        match types.info(ty) {
            TypeInfo::Struct(members) => self.member_offset(ty, members.len()),
            _ if types.child(ty, 0).is_some() => {
                self.length(ty)?.checked_mul(self.count_scalars(types.child(ty, 0))?)
            }
            _ => self.scalar_size(ty),
        }
    }

    fn length(self, ty: Id) -> Option<u32> {
        match self.shader.types().info(ty) {
            TypeInfo::Vector { count, .. } | TypeInfo::Matrix { count, .. } => Some(count),
            TypeInfo::Array { length, .. } => {
                let chosen = self.constants.and_then(|constants| constants.scalar(length));
                chosen.or(self.shader.constants().bits(length))?.try_into().ok()
            }
            _ => None,
        }
    }

    fn scalar_size(self, ty: Id) -> Option<u32> {
        let bytes = match self.shader.types().info(ty) {
            TypeInfo::Scalar(scalar) => scalar.size(),
            TypeInfo::OddFloat { bits } => bits.div_ceil(u8::BITS),
            TypeInfo::Pointer { .. } => ADDRESS_BYTES,
            _ => return None,
        };
        Some(if self.has_layout { bytes } else { 1 })
    }
}
