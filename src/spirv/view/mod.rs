//! Typed views: an instruction's operands by name, for reading it and for making one.
//!
//! This is the only place that knows where an operand stands. A view lists its fields in the order
//! of the specification, so a new one is a new row of the table:
//!
//! ```text
//! if let Some(store) = view::Store::of(instruction) { ... store.pointer ... }
//! match instruction.view() { View::Load(load) => ..., View::Call(call) => ..., _ => ... }
//! Instruction::effect(view::Branch { target })
//! ```

use rspirv::spirv::{self, ImageOperands};

use super::field::Field;
pub use super::field::{Access, Enumerant, Incoming, MemberOf, Text};
use super::instruction::Words;
use super::{Id, Instruction, Intrinsic, Op, Opcode, abort};

/// What an instruction can be made from: a view, an [`Operation`], or an opcode that takes no operand.
pub trait Encode {
    fn encode(self, operands: &mut Words) -> Opcode;
}

impl<T: Into<Opcode>> Encode for T {
    fn encode(self, _: &mut Words) -> Opcode {
        self.into()
    }
}

/// Any instruction whose operands are all ids and need no names, such as arithmetic.
pub struct Operation<'a>(pub Op, pub &'a [Id]);

impl Encode for Operation<'_> {
    fn encode(self, operands: &mut Words) -> Opcode {
        self.1.write(operands);
        self.0.into()
    }
}

/// Makes a struct, its `of`, its [`Encode`] and its variant of [`View`] from each row. Where a row
/// has several opcodes, it reads them all and makes the first. `by_hand` names the views below.
macro_rules! views {
    (
        $($(#[$doc:meta])* $name:ident $(<$life:lifetime>)? = $op:ident $(| $alias:ident)* {
            $($field:ident: $kind:ty),* $(,)?
        })*
        @by_hand $($irregular:ident $(<$irregular_life:lifetime>)? = $opcodes:pat,)*
    ) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug)]
            pub struct $name $(<$life>)? { $(pub $field: $kind),* }

            impl $(<$life>)? $name $(<$life>)? {
                fn read(instruction: &$($life)? Instruction) -> Self {
                    let words = &mut &instruction.operands[..];
                    Self { $($field: Field::read(words)),* }
                }
            }

            impl $(<$life>)? Encode for $name $(<$life>)? {
                fn encode(self, operands: &mut Words) -> Opcode {
                    $(self.$field.write(operands);)*
                    Op::$op.into()
                }
            }

            views!(@of $name $(<$life>)? = Opcode::Core(Op::$op $(| Op::$alias)*));
        )*
        $(views!(@of $irregular $(<$irregular_life>)? = $opcodes);)*

        /// An instruction as whichever view it has.
        #[derive(Clone, Copy, Debug)]
        #[allow(dead_code, reason = "each view has a variant, matched on or not")]
        pub enum View<'a> {
            $($name($name $(<$life>)?),)*
            $($irregular($irregular $(<$irregular_life>)?),)*
            Other,
        }

        impl Instruction {
            pub fn view(&self) -> View<'_> {
                match self.opcode {
                    $(Opcode::Core(Op::$op $(| Op::$alias)*) => View::$name($name::read(self)),)*
                    $($opcodes => View::$irregular($irregular::read(self)),)*
                    _ => View::Other,
                }
            }
        }
    };
    (@of $name:ident $(<$life:lifetime>)? = $opcodes:pat) => {
        impl $(<$life>)? $name $(<$life>)? {
            #[allow(dead_code, reason = "some views are only matched on, or only made")]
            pub fn of(instruction: &$($life)? Instruction) -> Option<Self> {
                matches!(instruction.opcode, $opcodes).then(|| Self::read(instruction))
            }
        }
    };
}

views! {
    // The head of a module.
    Capability = Capability { capability: Enumerant<spirv::Capability> }
    Extension<'a> = Extension { name: Text<'a> }
    Import<'a> = ExtInstImport { name: Text<'a> }
    MemoryModel = MemoryModel {
        addressing: Enumerant<spirv::AddressingModel>,
        model: Enumerant<spirv::MemoryModel>,
    }
    EntryPoint<'a> = EntryPoint {
        model: Enumerant<spirv::ExecutionModel>,
        function: Id,
        name: Text<'a>,
        interface: &'a [Id],
    }
    ExecutionMode<'a> = ExecutionMode | ExecutionModeId {
        function: Id,
        mode: Enumerant<spirv::ExecutionMode>,
        parameters: &'a [u32],
    }

    // Debug information and annotations.
    StringLiteral<'a> = String { text: Text<'a> }
    Source<'a> = Source {
        language: Enumerant<spirv::SourceLanguage>,
        version: u32,
        file: Option<Id>,
        text: Text<'a>,
    }
    SourceContinued<'a> = SourceContinued { text: Text<'a> }
    Line = Line { file: Id, number: u32, column: u32 }
    Name<'a> = Name { target: Id, text: Text<'a> }
    MemberName<'a> = MemberName { ty: Id, member: u32, text: Text<'a> }
    Decorate<'a> = Decorate | DecorateId {
        target: Id,
        decoration: Enumerant<spirv::Decoration>,
        parameters: &'a [u32],
    }
    MemberDecorate<'a> = MemberDecorate {
        ty: Id,
        member: u32,
        decoration: Enumerant<spirv::Decoration>,
        parameters: &'a [u32],
    }
    /// A decoration for tools, such as HLSL's semantics, on an id or one of its members.
    DecorateString<'a> = DecorateString | MemberDecorateString { target: Id, rest: &'a [u32] }
    GroupDecorate<'a> = GroupDecorate { group: Id, targets: &'a [Id] }
    GroupMemberDecorate<'a> = GroupMemberDecorate { group: Id, members: &'a [MemberOf] }

    // Types.
    TypeInt = TypeInt { bits: u32, signed: bool }
    /// An `encoding` means that it is not IEEE 754's.
    TypeFloat = TypeFloat { bits: u32, encoding: Option<u32> }
    TypeVector = TypeVector { element: Id, count: u32 }
    TypeMatrix = TypeMatrix { column: Id, count: u32 }
    TypeArray = TypeArray { element: Id, length: Id }
    TypeRuntimeArray = TypeRuntimeArray { element: Id }
    TypeStruct<'a> = TypeStruct { members: &'a [Id] }
    TypePointer = TypePointer { class: Enumerant<spirv::StorageClass>, pointee: Id }
    TypeForwardPointer = TypeForwardPointer { pointer: Id, class: Enumerant<spirv::StorageClass> }
    /// `depth` is 1 for a depth image, and `sampled` 2 for a storage image.
    TypeImage = TypeImage {
        texel: Id,
        dim: Enumerant<spirv::Dim>,
        depth: u32,
        arrayed: bool,
        multisampled: bool,
        sampled: u32,
        format: u32,
    }
    TypeSampledImage = TypeSampledImage { image: Id }
    TypeFunction<'a> = TypeFunction { result: Id, parameters: &'a [Id] }

    // Constants and values.
    /// A number of more than 32 bits has a `high` word.
    Constant = Constant { low: u32, high: Option<u32> }
    SpecConstant = SpecConstant { low: u32, high: Option<u32> }
    SpecConstantOp<'a> = SpecConstantOp { op: Enumerant<Op>, operands: &'a [u32] }
    ConstantComposite<'a> = ConstantComposite | SpecConstantComposite { parts: &'a [Id] }
    Construct<'a> = CompositeConstruct { parts: &'a [Id] }
    Extract<'a> = CompositeExtract { composite: Id, indices: &'a [u32] }
    Insert<'a> = CompositeInsert { part: Id, composite: Id, indices: &'a [u32] }
    Shuffle<'a> = VectorShuffle { first: Id, second: Id, components: &'a [u32] }
    CopyValue = CopyObject | CopyLogical { source: Id }
    Select = Select { condition: Id, then: Id, otherwise: Id }
    /// An instruction of an imported set. Most sets take only ids, but not all.
    Extended<'a> = ExtInst | ExtInstWithForwardRefsKHR { set: Id, number: u32, arguments: &'a [Id] }
    BallotBitCount = GroupNonUniformBallotBitCount {
        scope: Id,
        operation: Enumerant<spirv::GroupOperation>,
        ballot: Id,
    }

    // Memory and images.
    Variable = Variable { class: Enumerant<spirv::StorageClass>, initializer: Option<Id> }
    UntypedVariable<'a> = UntypedVariableKHR { class: Enumerant<spirv::StorageClass>, rest: &'a [Id] }
    Load = Load { pointer: Id, access: Access }
    Store = Store { pointer: Id, value: Id, access: Access }
    CopyMemory = CopyMemory { target: Id, source: Id }
    ArrayLength = ArrayLength { block: Id, member: u32 }
    SampledImage = SampledImage { image: Id, sampler: Id }
    ImageOf = Image { sampled_image: Id }
    ImageRead<'a> = ImageRead { image: Id, coordinate: Id, operands: Option<ImageOperands>, rest: &'a [Id] }
    /// A store to an image, or the pointer that an atomic on it takes.
    ImageChange<'a> = ImageWrite | ImageTexelPointer { image: Id, rest: &'a [u32] }
    ImageFetch<'a> = ImageFetch | ImageSparseFetch {
        image: Id,
        coordinate: Id,
        operands: Option<ImageOperands>,
        rest: &'a [Id],
    }
    /// A use of a sampler, other than to compare depths.
    Sample<'a> = ImageSampleImplicitLod | ImageSampleExplicitLod | ImageSampleProjImplicitLod
        | ImageSampleProjExplicitLod | ImageGather | ImageQueryLod | ImageSparseSampleImplicitLod
        | ImageSparseSampleExplicitLod | ImageSparseGather { sampled_image: Id, rest: &'a [u32] }
    SampleDepth<'a> = ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageSampleProjDrefImplicitLod
        | ImageSampleProjDrefExplicitLod | ImageDrefGather | ImageSparseSampleDrefImplicitLod
        | ImageSparseSampleDrefExplicitLod | ImageSparseDrefGather { sampled_image: Id, rest: &'a [u32] }

    // Functions and control flow.
    Function = Function { control: u32, signature: Id }
    Call<'a> = FunctionCall { function: Id, arguments: &'a [Id] }
    ReturnValue = ReturnValue { value: Id }
    Phi<'a> = Phi { incoming: &'a [Incoming] }
    SelectionMerge = SelectionMerge { merge: Id, control: u32 }
    LoopMerge<'a> = LoopMerge { merge: Id, continuing: Id, control: u32, parameters: &'a [u32] }
    ControlBarrier = ControlBarrier { execution: Id, memory: Id, semantics: Id }
    MemoryBarrier = MemoryBarrier { memory: Id, semantics: Id }
    Branch = Branch { target: Id }
    BranchIf<'a> = BranchConditional { condition: Id, then: Id, otherwise: Id, weights: &'a [u32] }
    Switch<'a> = Switch { selector: Id, default: Id, case_words: &'a [u32] }

    @by_hand
    AccessChain<'a> = Opcode::Core(
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain
    ),
    Atomic = Opcode::Core(
        Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange
        | Op::AtomicCompareExchangeWeak | Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicIAdd
        | Op::AtomicISub | Op::AtomicSMin | Op::AtomicUMin | Op::AtomicSMax | Op::AtomicUMax | Op::AtomicAnd
        | Op::AtomicOr | Op::AtomicXor | Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT
    ),
    GroupArithmetic = Opcode::Core(
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd | Op::GroupNonUniformIMul | Op::GroupNonUniformFMul
        | Op::GroupNonUniformSMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin | Op::GroupNonUniformSMax
        | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax | Op::GroupNonUniformBitwiseAnd
        | Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalAnd
        | Op::GroupNonUniformLogicalOr | Op::GroupNonUniformLogicalXor
    ),
    Print<'a> = Opcode::Intrinsic(Intrinsic::Printf | Intrinsic::PrintfAbort),
    Abort = abort::ABORT,
    ConstantData<'a> = abort::CONSTANT_DATA | abort::SPEC_CONSTANT_DATA,
}

/// A pointer to a part of what `base` points at.
#[derive(Clone, Copy, Debug)]
pub struct AccessChain<'a> {
    pub base: Id,
    /// Of `OpPtrAccessChain`: `base` is first taken as an array and moved by this many elements.
    pub element: Option<Id>,
    pub indices: &'a [Id],
}

impl<'a> AccessChain<'a> {
    fn read(instruction: &'a Instruction) -> Self {
        let words = &mut &instruction.operands[..];
        let has_element = matches!(instruction.op(), Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
        Self {
            base: Field::read(words),
            element: has_element.then(|| Field::read(words)),
            indices: Field::read(words),
        }
    }
}

impl Encode for AccessChain<'_> {
    fn encode(self, operands: &mut Words) -> Opcode {
        self.base.write(operands);
        self.element.write(operands);
        self.indices.write(operands);
        if self.element.is_some() { Op::PtrAccessChain } else { Op::AccessChain }.into()
    }
}

/// Any atomic. All but a store give the value that was there before.
#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    pub op: Op,
    pub pointer: Id,
    pub scope: Id,
    pub semantics: Id,
    /// Of a compare-exchange: the semantics if the comparison fails.
    pub unequal_semantics: Option<Id>,
    /// None for a load, an increment and a decrement.
    pub value: Option<Id>,
    /// Of a compare-exchange.
    pub comparator: Option<Id>,
}

impl Atomic {
    fn read(instruction: &Instruction) -> Self {
        let words = &mut &instruction.operands[..];
        let op = instruction.op();
        let compares = matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
        Self {
            op,
            pointer: Field::read(words),
            scope: Field::read(words),
            semantics: Field::read(words),
            unequal_semantics: compares.then(|| Field::read(words)),
            value: Field::read(words),
            comparator: Field::read(words),
        }
    }

    pub fn reads(self) -> bool {
        self.op != Op::AtomicStore
    }

    pub fn writes(self) -> bool {
        self.op != Op::AtomicLoad
    }
}

impl Encode for Atomic {
    fn encode(self, operands: &mut Words) -> Opcode {
        self.pointer.write(operands);
        self.scope.write(operands);
        self.semantics.write(operands);
        self.unequal_semantics.write(operands);
        self.value.write(operands);
        self.comparator.write(operands);
        self.op.into()
    }
}

/// A reduction or a scan over the lanes of a subgroup.
#[derive(Clone, Copy, Debug)]
pub struct GroupArithmetic {
    pub op: Op,
    pub scope: Id,
    pub operation: Enumerant<spirv::GroupOperation>,
    pub value: Id,
    pub cluster_size: Option<Id>,
}

impl GroupArithmetic {
    fn read(instruction: &Instruction) -> Self {
        let words = &mut &instruction.operands[..];
        Self {
            op: instruction.op(),
            scope: Field::read(words),
            operation: Field::read(words),
            value: Field::read(words),
            cluster_size: Field::read(words),
        }
    }
}

impl Encode for GroupArithmetic {
    fn encode(self, operands: &mut Words) -> Opcode {
        self.scope.write(operands);
        self.operation.write(operands);
        self.value.write(operands);
        self.cluster_size.write(operands);
        self.op.into()
    }
}

/// The `printf` and `printf_abort` intrinsics. Each carries its own source line.
#[derive(Clone, Copy, Debug)]
pub struct Print<'a> {
    pub aborts: bool,
    /// An `OpString`, or none.
    pub file: Id,
    pub line: u32,
    /// An `OpString`.
    pub format: Id,
    pub arguments: &'a [Id],
}

impl<'a> Print<'a> {
    fn read(instruction: &'a Instruction) -> Self {
        let words = &mut &instruction.operands[..];
        Self {
            aborts: instruction.intrinsic() == Some(Intrinsic::PrintfAbort),
            file: Field::read(words),
            line: Field::read(words),
            format: Field::read(words),
            arguments: Field::read(words),
        }
    }
}

impl Encode for Print<'_> {
    fn encode(self, operands: &mut Words) -> Opcode {
        self.file.write(operands);
        self.line.write(operands);
        self.format.write(operands);
        self.arguments.write(operands);
        if self.aborts { Intrinsic::PrintfAbort } else { Intrinsic::Printf }.into()
    }
}

/// `OpAbortKHR`.
#[derive(Clone, Copy, Debug)]
pub struct Abort {
    /// The type that gives the message its layout in memory.
    pub layout: Id,
    pub message: Id,
}

impl Abort {
    fn read(instruction: &Instruction) -> Self {
        let words = &mut &instruction.operands[..];
        Self { layout: Field::read(words), message: Field::read(words) }
    }
}

/// `OpConstantDataKHR` and `OpSpecConstantDataKHR`: an array's elements, packed.
#[derive(Clone, Copy, Debug)]
pub struct ConstantData<'a> {
    words: &'a [u32],
}

impl<'a> ConstantData<'a> {
    fn read(instruction: &'a Instruction) -> Self {
        Self { words: &instruction.operands }
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> + use<'a> {
        self.words.iter().flat_map(|word| word.to_le_bytes())
    }
}

impl Constant {
    /// `bits` are sign-extended if the type is signed and narrower than a word.
    pub fn new(bits: u64, is_wide: bool) -> Self {
        Self { low: bits as u32, high: is_wide.then_some((bits >> 32) as u32) }
    }
}

impl SpecConstantOp<'_> {
    /// The instruction that it stands for, with no type or result; none if the grammar lacks it.
    pub fn operation(self) -> Option<Instruction> {
        let mut operation = Instruction::effect(self.op.known()?);
        self.operands.write(&mut operation.operands);
        Some(operation)
    }
}

impl<'a> Switch<'a> {
    /// Each case's value and target, the default left out. A selector of 64 bits has wide values.
    pub fn cases(self, is_wide: bool) -> impl Iterator<Item = (u64, Id)> + use<'a> {
        let case_length = if is_wide { 3 } else { 2 };
        self.case_words.chunks_exact(case_length).map(move |mut words| {
            let low = u32::read(&mut words);
            let high = if is_wide { u32::read(&mut words) } else { 0 };
            (u64::from(high) << 32 | u64::from(low), Id::read(&mut words))
        })
    }
}

/// The instructions of `NonSemantic.Shader.DebugInfo.100` that say where code came from.
#[derive(Clone, Copy, Debug)]
pub enum DebugInfo {
    /// Each is an `OpString`.
    Source {
        file: Id,
        #[cfg_attr(not(has_layer), allow(dead_code, reason = "only `exec` quotes it"))]
        text: Option<Id>,
    },
    SourceContinued {
        #[cfg_attr(not(has_layer), allow(dead_code, reason = "only `exec` quotes it"))]
        text: Id,
    },
    /// `source` is a [`DebugInfo::Source`], and `first_line` a constant.
    Line {
        source: Id,
        first_line: Id,
    },
    NoLine,
    /// The start or the end of a lexical scope.
    Scope,
    /// Ties a function to its description. It stands in the function's first block.
    FunctionDefinition,
}

impl<'a> Extended<'a> {
    /// For an instruction known to be of `NonSemantic.Shader.DebugInfo.100`.
    pub fn as_debug_info(self) -> Option<DebugInfo> {
        const SCOPE: u32 = 23;
        const NO_SCOPE: u32 = 24;
        const SOURCE: u32 = 35;
        const FUNCTION_DEFINITION: u32 = 101;
        const SOURCE_CONTINUED: u32 = 102;
        const LINE: u32 = 103;
        const NO_LINE: u32 = 104;
        match (self.number, self.arguments) {
            (SOURCE, &[file, ref text @ ..]) => Some(DebugInfo::Source { file, text: text.first().copied() }),
            (SOURCE_CONTINUED, &[text]) => Some(DebugInfo::SourceContinued { text }),
            (LINE, &[source, first_line, ..]) => Some(DebugInfo::Line { source, first_line }),
            (FUNCTION_DEFINITION, _) => Some(DebugInfo::FunctionDefinition),
            (NO_LINE, _) => Some(DebugInfo::NoLine),
            (SCOPE | NO_SCOPE, _) => Some(DebugInfo::Scope),
            _ => None,
        }
    }

    /// For an instruction known to be of `NonSemantic.DebugPrintf`: its format and its arguments.
    pub fn as_debug_printf(self) -> Option<(Id, &'a [Id])> {
        const DEBUG_PRINTF: u32 = 1;
        match (self.number, self.arguments) {
            (DEBUG_PRINTF, [format, arguments @ ..]) => Some((*format, arguments)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
