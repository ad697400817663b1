//! The report buffer as generated code sees it.

use crate::Result;
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::passes::Context;
use crate::passes::channel::lower_printf_buffer::spec_constant;
use crate::passes::channel::{WordBuffer, WordBufferDeclaration};
use crate::passes::plot::flush::Picture;
use crate::passes::sanitize::layout;
use crate::passes::sanitize::spread::MARK_WORDS;
use crate::spirv::view::Operation;
use crate::spirv::{Id, Op};

/// Past the ids that the log usually gets.
const FIRST_SPEC_ID: u32 = 2200;

/// The `SpecId`s that give a shader its report buffer.
#[derive(Clone, Copy, Debug)]
pub struct ReportBufferConstants {
    pub address_low: u32,
    pub address_high: u32,
    pub buffer_count: u32,
}

pub struct ReportBuffer {
    declaration: WordBufferDeclaration,
    pub constants: Option<ReportBufferConstants>,
    /// How many buffers it lists. None inside a program, where a word of its own says so.
    pub buffer_count: Option<Id>,
    pub marks: Option<Picture>,
}

impl ReportBuffer {
    pub fn declare(shader: &mut Shader, context: &mut Context) -> Result<Self> {
        if let Some(address) = context.settings.sanitize.address {
            let address = shader.declare().const_address(address);
            let declaration = WordBufferDeclaration::of_words_at(shader, context.settings, address)?;
            return Ok(Self { declaration, constants: None, buffer_count: None, marks: None });
        }
        let mut free = (FIRST_SPEC_ID..).filter(|&id| context.spec_ids.insert(id));
        let ids: [u32; 3] =
            std::array::from_fn(|_| free.next().expect("a module has fewer than 2^31 constants"));
        let [low, high, buffer_count] = ids.map(|id| spec_constant(shader, id));
        let pair = shader.declare().vector_type(Scalar::U32, 2);
        let address = shader.declare().value(pair, Operation(Op::SpecConstantComposite, &[low, high]));
        let mut declaration = WordBufferDeclaration::of_words_at(shader, context.settings, address)?;
        if let Some(of_an_instance) = context.settings.claims_of_an_instance() {
            declaration.claim_vertex(shader, of_an_instance, |e, report_buffer, offset| {
                report_buffer.word(e, offset, layout::CLAIMS)
            })?;
        }
        let has_marks = context.settings.sanitize.marks_invocations;
        Ok(Self {
            marks: has_marks.then(|| Picture::declare(shader, context, MARK_WORDS)).transpose()?,
            declaration,
            constants: Some(ReportBufferConstants {
                address_low: ids[0],
                address_high: ids[1],
                buffer_count: ids[2],
            }),
            buffer_count: Some(buffer_count),
        })
    }

    /// It does not exist for a fragment's helper invocation, or for a vertex that is shaded again.
    pub fn open(&self, e: &mut Emitter) -> WordBuffer {
        self.declaration.open(e)
    }

    /// For an invocation that is being demoted.
    pub fn mark_helper(&self, e: &mut Emitter) {
        if let Some(flag) = self.declaration.helper_flag {
            let yes = e.declare().const_bool(true);
            e.store(flag, yes);
        }
    }
}
