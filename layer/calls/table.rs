//! Made by `scripts/vulkan-tables` from Khronos's `vk.xml`, header version 341. Do not edit.

use super::shape::{Count::*, Element::*, Member::*, Shape, shape};
use crate::kept::Kind::*;

/// An alias has the name of its command.
#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    BeginConditionalRenderingEXT,
    BeginCustomResolveEXT,
    BeginDebugUtilsLabelEXT,
    BeginPerTileExecutionQCOM,
    BeginQuery,
    BeginQueryIndexedEXT,
    BeginRenderPass,
    BeginRenderPass2,
    BeginRendering,
    BeginTransformFeedbackEXT,
    BeginVideoCodingKHR,
    BindDescriptorBufferEmbeddedSamplers2EXT,
    BindDescriptorBufferEmbeddedSamplersEXT,
    BindDescriptorBuffersEXT,
    BindDescriptorSets,
    BindDescriptorSets2,
    BindIndexBuffer,
    BindIndexBuffer2,
    BindInvocationMaskHUAWEI,
    BindPipeline,
    BindPipelineShaderGroupNV,
    BindResourceHeapEXT,
    BindSamplerHeapEXT,
    BindShadersEXT,
    BindShadingRateImageNV,
    BindTileMemoryQCOM,
    BindTransformFeedbackBuffersEXT,
    BindVertexBuffers,
    BindVertexBuffers2,
    BlitImage,
    BlitImage2,
    BuildAccelerationStructureNV,
    BuildAccelerationStructuresIndirectKHR,
    BuildAccelerationStructuresKHR,
    BuildClusterAccelerationStructureIndirectNV,
    BuildMicromapsEXT,
    BuildPartitionedAccelerationStructuresNV,
    ClearAttachments,
    ClearColorImage,
    ClearDepthStencilImage,
    ControlVideoCodingKHR,
    ConvertCooperativeVectorMatrixNV,
    CopyAccelerationStructureKHR,
    CopyAccelerationStructureNV,
    CopyAccelerationStructureToMemoryKHR,
    CopyBuffer,
    CopyBuffer2,
    CopyBufferToImage,
    CopyBufferToImage2,
    CopyImage,
    CopyImage2,
    CopyImageToBuffer,
    CopyImageToBuffer2,
    CopyMemoryIndirectKHR,
    CopyMemoryIndirectNV,
    CopyMemoryToAccelerationStructureKHR,
    CopyMemoryToImageIndirectKHR,
    CopyMemoryToImageIndirectNV,
    CopyMemoryToMicromapEXT,
    CopyMicromapEXT,
    CopyMicromapToMemoryEXT,
    CopyQueryPoolResults,
    CopyTensorARM,
    CuLaunchKernelNVX,
    DebugMarkerBeginEXT,
    DebugMarkerEndEXT,
    DebugMarkerInsertEXT,
    DecodeVideoKHR,
    DecompressMemoryEXT,
    DecompressMemoryIndirectCountEXT,
    DecompressMemoryIndirectCountNV,
    DecompressMemoryNV,
    Dispatch,
    DispatchBase,
    DispatchDataGraphARM,
    DispatchIndirect,
    DispatchTileQCOM,
    Draw,
    DrawClusterHUAWEI,
    DrawClusterIndirectHUAWEI,
    DrawIndexed,
    DrawIndexedIndirect,
    DrawIndexedIndirectCount,
    DrawIndirect,
    DrawIndirectByteCountEXT,
    DrawIndirectCount,
    DrawMeshTasksEXT,
    DrawMeshTasksIndirectCountEXT,
    DrawMeshTasksIndirectCountNV,
    DrawMeshTasksIndirectEXT,
    DrawMeshTasksIndirectNV,
    DrawMeshTasksNV,
    DrawMultiEXT,
    DrawMultiIndexedEXT,
    EncodeVideoKHR,
    EndConditionalRenderingEXT,
    EndDebugUtilsLabelEXT,
    EndPerTileExecutionQCOM,
    EndQuery,
    EndQueryIndexedEXT,
    EndRenderPass,
    EndRenderPass2,
    EndRendering,
    EndRendering2KHR,
    EndTransformFeedbackEXT,
    EndVideoCodingKHR,
    ExecuteCommands,
    ExecuteGeneratedCommandsEXT,
    ExecuteGeneratedCommandsNV,
    FillBuffer,
    InsertDebugUtilsLabelEXT,
    NextSubpass,
    NextSubpass2,
    OpticalFlowExecuteNV,
    PipelineBarrier,
    PipelineBarrier2,
    PreprocessGeneratedCommandsEXT,
    PreprocessGeneratedCommandsNV,
    PushConstants,
    PushConstants2,
    PushDataEXT,
    PushDescriptorSet,
    PushDescriptorSet2,
    PushDescriptorSetWithTemplate,
    PushDescriptorSetWithTemplate2,
    ResetEvent,
    ResetEvent2,
    ResetQueryPool,
    ResolveImage,
    ResolveImage2,
    SetAlphaToCoverageEnableEXT,
    SetAlphaToOneEnableEXT,
    SetAttachmentFeedbackLoopEnableEXT,
    SetBlendConstants,
    SetCheckpointNV,
    SetCoarseSampleOrderNV,
    SetColorBlendAdvancedEXT,
    SetColorBlendEnableEXT,
    SetColorBlendEquationEXT,
    SetColorWriteEnableEXT,
    SetColorWriteMaskEXT,
    SetComputeOccupancyPriorityNV,
    SetConservativeRasterizationModeEXT,
    SetCoverageModulationModeNV,
    SetCoverageModulationTableEnableNV,
    SetCoverageModulationTableNV,
    SetCoverageReductionModeNV,
    SetCoverageToColorEnableNV,
    SetCoverageToColorLocationNV,
    SetCullMode,
    SetDepthBias,
    SetDepthBias2EXT,
    SetDepthBiasEnable,
    SetDepthBounds,
    SetDepthBoundsTestEnable,
    SetDepthClampEnableEXT,
    SetDepthClampRangeEXT,
    SetDepthClipEnableEXT,
    SetDepthClipNegativeOneToOneEXT,
    SetDepthCompareOp,
    SetDepthTestEnable,
    SetDepthWriteEnable,
    SetDescriptorBufferOffsets2EXT,
    SetDescriptorBufferOffsetsEXT,
    SetDeviceMask,
    SetDiscardRectangleEXT,
    SetDiscardRectangleEnableEXT,
    SetDiscardRectangleModeEXT,
    SetEvent,
    SetEvent2,
    SetExclusiveScissorEnableNV,
    SetExclusiveScissorNV,
    SetExtraPrimitiveOverestimationSizeEXT,
    SetFragmentShadingRateEnumNV,
    SetFragmentShadingRateKHR,
    SetFrontFace,
    SetLineRasterizationModeEXT,
    SetLineStipple,
    SetLineStippleEnableEXT,
    SetLineWidth,
    SetLogicOpEXT,
    SetLogicOpEnableEXT,
    SetPatchControlPointsEXT,
    SetPolygonModeEXT,
    SetPrimitiveRestartEnable,
    SetPrimitiveTopology,
    SetProvokingVertexModeEXT,
    SetRasterizationSamplesEXT,
    SetRasterizationStreamEXT,
    SetRasterizerDiscardEnable,
    SetRayTracingPipelineStackSizeKHR,
    SetRenderingAttachmentLocations,
    SetRenderingInputAttachmentIndices,
    SetRepresentativeFragmentTestEnableNV,
    SetSampleLocationsEXT,
    SetSampleLocationsEnableEXT,
    SetSampleMaskEXT,
    SetScissor,
    SetScissorWithCount,
    SetShadingRateImageEnableNV,
    SetStencilCompareMask,
    SetStencilOp,
    SetStencilReference,
    SetStencilTestEnable,
    SetStencilWriteMask,
    SetTessellationDomainOriginEXT,
    SetVertexInputEXT,
    SetViewport,
    SetViewportShadingRatePaletteNV,
    SetViewportSwizzleNV,
    SetViewportWScalingEnableNV,
    SetViewportWScalingNV,
    SetViewportWithCount,
    SubpassShadingHUAWEI,
    TraceRaysIndirect2KHR,
    TraceRaysIndirectKHR,
    TraceRaysKHR,
    TraceRaysNV,
    UpdateBuffer,
    UpdatePipelineIndirectBufferNV,
    WaitEvents,
    WaitEvents2,
    WriteAccelerationStructuresPropertiesKHR,
    WriteAccelerationStructuresPropertiesNV,
    WriteBufferMarker2AMD,
    WriteBufferMarkerAMD,
    WriteMicromapsPropertiesEXT,
    WriteTimestamp,
    WriteTimestamp2,
}

// Each command's row, name, task and arguments, and the pointers among those.
super::rows! {
    0 vkCmdBeginConditionalRenderingEXT BeginConditionalRenderingEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&CONDITIONAL_RENDERING_BEGIN_INFO_EXT))];
    1 vkCmdBeginCustomResolveEXT BeginCustomResolveEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&BEGIN_CUSTOM_RESOLVE_INFO_EXT))];
    2 vkCmdBeginDebugUtilsLabelEXT BeginDebugUtilsLabelEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&DEBUG_UTILS_LABEL_EXT))];
    3 vkCmdBeginPerTileExecutionQCOM BeginPerTileExecutionQCOM Other (a: usize) [Pointer(0, Fixed(1), Structure(&PER_TILE_BEGIN_INFO_QCOM))];
    4 vkCmdBeginQuery BeginQuery Other (a: u64, b: u32, c: u32) [];
    5 vkCmdBeginQueryIndexedEXT BeginQueryIndexedEXT Other (a: u64, b: u32, c: u32, d: u32) [];
    6 vkCmdBeginRenderPass BeginRenderPass Other (a: usize, b: u32) [Pointer(0, Fixed(1), Structure(&RENDER_PASS_BEGIN_INFO))];
    7 vkCmdBeginRenderPass2 BeginRenderPass2 Other (a: usize, b: usize) [Pointer(0, Fixed(1), Structure(&RENDER_PASS_BEGIN_INFO)), Pointer(8, Fixed(1), Structure(&SUBPASS_BEGIN_INFO))];
    8 vkCmdBeginRenderPass2KHR BeginRenderPass2 Other (a: usize, b: usize) [Pointer(0, Fixed(1), Structure(&RENDER_PASS_BEGIN_INFO)), Pointer(8, Fixed(1), Structure(&SUBPASS_BEGIN_INFO))];
    9 vkCmdBeginRendering BeginRendering Other (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_INFO))];
    10 vkCmdBeginRenderingKHR BeginRendering Other (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_INFO))];
    11 vkCmdBeginTransformFeedbackEXT BeginTransformFeedbackEXT Other (a: u32, b: u32, c: usize, d: usize) [Ignorable(16, Counted(8), Plain(8)), Pointer(24, Counted(8), Plain(8))];
    12 vkCmdBeginVideoCodingKHR BeginVideoCodingKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&VIDEO_BEGIN_CODING_INFO_KHR))];
    13 vkCmdBindDescriptorBufferEmbeddedSamplers2EXT BindDescriptorBufferEmbeddedSamplers2EXT State (a: usize) [Pointer(0, Fixed(1), Structure(&BIND_DESCRIPTOR_BUFFER_EMBEDDED_SAMPLERS_INFO_EXT))];
    14 vkCmdBindDescriptorBufferEmbeddedSamplersEXT BindDescriptorBufferEmbeddedSamplersEXT State (a: u32, b: u64, c: u32) [Kept(8, PipelineLayout)];
    15 vkCmdBindDescriptorBuffersEXT BindDescriptorBuffersEXT State (a: u32, b: usize) [Pointer(8, Counted(0), Structure(&DESCRIPTOR_BUFFER_BINDING_INFO_EXT))];
    16 vkCmdBindDescriptorSets BindDescriptorSets State (a: u32, b: u64, c: u32, d: u32, e: usize, f: u32, g: usize) [Kept(8, PipelineLayout), Pointer(32, Counted(24), Plain(8)), Pointer(48, Counted(40), Plain(4))];
    17 vkCmdBindDescriptorSets2 BindDescriptorSets2 State (a: usize) [Pointer(0, Fixed(1), Structure(&BIND_DESCRIPTOR_SETS_INFO))];
    18 vkCmdBindDescriptorSets2KHR BindDescriptorSets2 State (a: usize) [Pointer(0, Fixed(1), Structure(&BIND_DESCRIPTOR_SETS_INFO))];
    19 vkCmdBindIndexBuffer BindIndexBuffer State (a: u64, b: u64, c: u32) [];
    20 vkCmdBindIndexBuffer2 BindIndexBuffer2 State (a: u64, b: u64, c: u64, d: u32) [];
    21 vkCmdBindIndexBuffer2KHR BindIndexBuffer2 State (a: u64, b: u64, c: u64, d: u32) [];
    22 vkCmdBindInvocationMaskHUAWEI BindInvocationMaskHUAWEI State (a: u64, b: u32) [];
    23 vkCmdBindPipeline BindPipeline State (a: u32, b: u64) [];
    24 vkCmdBindPipelineShaderGroupNV BindPipelineShaderGroupNV State (a: u32, b: u64, c: u32) [];
    25 vkCmdBindResourceHeapEXT BindResourceHeapEXT State (a: usize) [Pointer(0, Fixed(1), Structure(&BIND_HEAP_INFO_EXT))];
    26 vkCmdBindSamplerHeapEXT BindSamplerHeapEXT State (a: usize) [Pointer(0, Fixed(1), Structure(&BIND_HEAP_INFO_EXT))];
    27 vkCmdBindShadersEXT BindShadersEXT State (a: u32, b: usize, c: usize) [Pointer(8, Counted(0), Plain(4)), Pointer(16, Counted(0), Plain(8))];
    28 vkCmdBindShadingRateImageNV BindShadingRateImageNV State (a: u64, b: u32) [];
    29 vkCmdBindTileMemoryQCOM BindTileMemoryQCOM State (a: usize) [Pointer(0, Fixed(1), Structure(&TILE_MEMORY_BIND_INFO_QCOM))];
    30 vkCmdBindTransformFeedbackBuffersEXT BindTransformFeedbackBuffersEXT State (a: u32, b: u32, c: usize, d: usize, e: usize) [Pointer(16, Counted(8), Plain(8)), Pointer(24, Counted(8), Plain(8)), Ignorable(32, Counted(8), Plain(8))];
    31 vkCmdBindVertexBuffers BindVertexBuffers State (a: u32, b: u32, c: usize, d: usize) [Pointer(16, Counted(8), Plain(8)), Pointer(24, Counted(8), Plain(8))];
    32 vkCmdBindVertexBuffers2 BindVertexBuffers2 State (a: u32, b: u32, c: usize, d: usize, e: usize, f: usize) [Pointer(16, Counted(8), Plain(8)), Pointer(24, Counted(8), Plain(8)), Pointer(32, Counted(8), Plain(8)), Pointer(40, Counted(8), Plain(8))];
    33 vkCmdBindVertexBuffers2EXT BindVertexBuffers2 State (a: u32, b: u32, c: usize, d: usize, e: usize, f: usize) [Pointer(16, Counted(8), Plain(8)), Pointer(24, Counted(8), Plain(8)), Pointer(32, Counted(8), Plain(8)), Pointer(40, Counted(8), Plain(8))];
    34 vkCmdBlitImage BlitImage Other (a: u64, b: u32, c: u64, d: u32, e: u32, f: usize, g: u32) [Pointer(40, Counted(32), Plain(80))];
    35 vkCmdBlitImage2 BlitImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&BLIT_IMAGE_INFO2))];
    36 vkCmdBlitImage2KHR BlitImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&BLIT_IMAGE_INFO2))];
    37 vkCmdBuildAccelerationStructureNV BuildAccelerationStructureNV Other (a: usize, b: u64, c: u64, d: u32, e: u64, f: u64, g: u64, h: u64) [Pointer(0, Fixed(1), Structure(&ACCELERATION_STRUCTURE_INFO_NV))];
    38 vkCmdBuildAccelerationStructuresIndirectKHR BuildAccelerationStructuresIndirectKHR Other (a: u32, b: usize, c: usize, d: usize, e: usize) [Pointer(8, Counted(0), Structure(&ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR)), Pointer(16, Counted(0), Plain(8)), Pointer(24, Counted(0), Plain(4)), Unknown(32)];
    39 vkCmdBuildAccelerationStructuresKHR BuildAccelerationStructuresKHR Other (a: u32, b: usize, c: usize) [Pointer(8, Counted(0), Structure(&ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR)), Pointer(16, Counted(0), BuildRanges)];
    40 vkCmdBuildClusterAccelerationStructureIndirectNV BuildClusterAccelerationStructureIndirectNV Other (a: usize) [Pointer(0, Fixed(1), Structure(&CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV))];
    41 vkCmdBuildMicromapsEXT BuildMicromapsEXT Other (a: u32, b: usize) [Pointer(8, Counted(0), Structure(&MICROMAP_BUILD_INFO_EXT))];
    42 vkCmdBuildPartitionedAccelerationStructuresNV BuildPartitionedAccelerationStructuresNV Other (a: usize) [Pointer(0, Fixed(1), Structure(&BUILD_PARTITIONED_ACCELERATION_STRUCTURE_INFO_NV))];
    43 vkCmdClearAttachments ClearAttachments Other (a: u32, b: usize, c: u32, d: usize) [Pointer(8, Counted(0), Plain(24)), Pointer(24, Counted(16), Plain(24))];
    44 vkCmdClearColorImage ClearColorImage Other (a: u64, b: u32, c: usize, d: u32, e: usize) [Ignorable(16, Fixed(1), Plain(16)), Pointer(32, Counted(24), Plain(20))];
    45 vkCmdClearDepthStencilImage ClearDepthStencilImage Other (a: u64, b: u32, c: usize, d: u32, e: usize) [Pointer(16, Fixed(1), Plain(8)), Pointer(32, Counted(24), Plain(20))];
    46 vkCmdControlVideoCodingKHR ControlVideoCodingKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&VIDEO_CODING_CONTROL_INFO_KHR))];
    47 vkCmdConvertCooperativeVectorMatrixNV ConvertCooperativeVectorMatrixNV Other (a: u32, b: usize) [Pointer(8, Counted(0), Structure(&CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV))];
    48 vkCmdCopyAccelerationStructureKHR CopyAccelerationStructureKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_ACCELERATION_STRUCTURE_INFO_KHR))];
    49 vkCmdCopyAccelerationStructureNV CopyAccelerationStructureNV Other (a: u64, b: u64, c: u32) [];
    50 vkCmdCopyAccelerationStructureToMemoryKHR CopyAccelerationStructureToMemoryKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR))];
    51 vkCmdCopyBuffer CopyBuffer Other (a: u64, b: u64, c: u32, d: usize) [Pointer(24, Counted(16), Plain(24))];
    52 vkCmdCopyBuffer2 CopyBuffer2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_BUFFER_INFO2))];
    53 vkCmdCopyBuffer2KHR CopyBuffer2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_BUFFER_INFO2))];
    54 vkCmdCopyBufferToImage CopyBufferToImage Other (a: u64, b: u64, c: u32, d: u32, e: usize) [Pointer(32, Counted(24), Plain(56))];
    55 vkCmdCopyBufferToImage2 CopyBufferToImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_BUFFER_TO_IMAGE_INFO2))];
    56 vkCmdCopyBufferToImage2KHR CopyBufferToImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_BUFFER_TO_IMAGE_INFO2))];
    57 vkCmdCopyImage CopyImage Other (a: u64, b: u32, c: u64, d: u32, e: u32, f: usize) [Pointer(40, Counted(32), Plain(68))];
    58 vkCmdCopyImage2 CopyImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_IMAGE_INFO2))];
    59 vkCmdCopyImage2KHR CopyImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_IMAGE_INFO2))];
    60 vkCmdCopyImageToBuffer CopyImageToBuffer Other (a: u64, b: u32, c: u64, d: u32, e: usize) [Pointer(32, Counted(24), Plain(56))];
    61 vkCmdCopyImageToBuffer2 CopyImageToBuffer2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_IMAGE_TO_BUFFER_INFO2))];
    62 vkCmdCopyImageToBuffer2KHR CopyImageToBuffer2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_IMAGE_TO_BUFFER_INFO2))];
    63 vkCmdCopyMemoryIndirectKHR CopyMemoryIndirectKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_MEMORY_INDIRECT_INFO_KHR))];
    64 vkCmdCopyMemoryIndirectNV CopyMemoryIndirectNV Other (a: u64, b: u32, c: u32) [];
    65 vkCmdCopyMemoryToAccelerationStructureKHR CopyMemoryToAccelerationStructureKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR))];
    66 vkCmdCopyMemoryToImageIndirectKHR CopyMemoryToImageIndirectKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_MEMORY_TO_IMAGE_INDIRECT_INFO_KHR))];
    67 vkCmdCopyMemoryToImageIndirectNV CopyMemoryToImageIndirectNV Other (a: u64, b: u32, c: u32, d: u64, e: u32, f: usize) [Pointer(40, Counted(8), Plain(16))];
    68 vkCmdCopyMemoryToMicromapEXT CopyMemoryToMicromapEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_MEMORY_TO_MICROMAP_INFO_EXT))];
    69 vkCmdCopyMicromapEXT CopyMicromapEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_MICROMAP_INFO_EXT))];
    70 vkCmdCopyMicromapToMemoryEXT CopyMicromapToMemoryEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_MICROMAP_TO_MEMORY_INFO_EXT))];
    71 vkCmdCopyQueryPoolResults CopyQueryPoolResults Other (a: u64, b: u32, c: u32, d: u64, e: u64, f: u64, g: u32) [];
    72 vkCmdCopyTensorARM CopyTensorARM Other (a: usize) [Pointer(0, Fixed(1), Structure(&COPY_TENSOR_INFO_ARM))];
    73 vkCmdCuLaunchKernelNVX CuLaunchKernelNVX Other (a: usize) [Pointer(0, Fixed(1), Structure(&CU_LAUNCH_INFO_NVX))];
    74 vkCmdDebugMarkerBeginEXT DebugMarkerBeginEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&DEBUG_MARKER_MARKER_INFO_EXT))];
    75 vkCmdDebugMarkerEndEXT DebugMarkerEndEXT Other () [];
    76 vkCmdDebugMarkerInsertEXT DebugMarkerInsertEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&DEBUG_MARKER_MARKER_INFO_EXT))];
    77 vkCmdDecodeVideoKHR DecodeVideoKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&VIDEO_DECODE_INFO_KHR))];
    78 vkCmdDecompressMemoryEXT DecompressMemoryEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&DECOMPRESS_MEMORY_INFO_EXT))];
    79 vkCmdDecompressMemoryIndirectCountEXT DecompressMemoryIndirectCountEXT Other (a: u64, b: u64, c: u64, d: u32, e: u32) [];
    80 vkCmdDecompressMemoryIndirectCountNV DecompressMemoryIndirectCountNV Other (a: u64, b: u64, c: u32) [];
    81 vkCmdDecompressMemoryNV DecompressMemoryNV Other (a: u32, b: usize) [Pointer(8, Counted(0), Plain(40))];
    82 vkCmdDispatch Dispatch Dispatch (a: u32, b: u32, c: u32) [];
    83 vkCmdDispatchBase DispatchBase Dispatch (a: u32, b: u32, c: u32, d: u32, e: u32, f: u32) [];
    84 vkCmdDispatchBaseKHR DispatchBase Dispatch (a: u32, b: u32, c: u32, d: u32, e: u32, f: u32) [];
    85 vkCmdDispatchDataGraphARM DispatchDataGraphARM Other (a: u64, b: usize) [Pointer(8, Fixed(1), Structure(&DATA_GRAPH_PIPELINE_DISPATCH_INFO_ARM))];
    86 vkCmdDispatchIndirect DispatchIndirect Dispatch (a: u64, b: u64) [];
    87 vkCmdDispatchTileQCOM DispatchTileQCOM Draw (a: usize) [Pointer(0, Fixed(1), Structure(&DISPATCH_TILE_INFO_QCOM))];
    88 vkCmdDraw Draw Draw (a: u32, b: u32, c: u32, d: u32) [];
    89 vkCmdDrawClusterHUAWEI DrawClusterHUAWEI Draw (a: u32, b: u32, c: u32) [];
    90 vkCmdDrawClusterIndirectHUAWEI DrawClusterIndirectHUAWEI Draw (a: u64, b: u64) [];
    91 vkCmdDrawIndexed DrawIndexed Draw (a: u32, b: u32, c: u32, d: u32, e: u32) [];
    92 vkCmdDrawIndexedIndirect DrawIndexedIndirect Draw (a: u64, b: u64, c: u32, d: u32) [];
    93 vkCmdDrawIndexedIndirectCount DrawIndexedIndirectCount Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    94 vkCmdDrawIndexedIndirectCountAMD DrawIndexedIndirectCount Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    95 vkCmdDrawIndexedIndirectCountKHR DrawIndexedIndirectCount Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    96 vkCmdDrawIndirect DrawIndirect Draw (a: u64, b: u64, c: u32, d: u32) [];
    97 vkCmdDrawIndirectByteCountEXT DrawIndirectByteCountEXT Draw (a: u32, b: u32, c: u64, d: u64, e: u32, f: u32) [];
    98 vkCmdDrawIndirectCount DrawIndirectCount Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    99 vkCmdDrawIndirectCountAMD DrawIndirectCount Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    100 vkCmdDrawIndirectCountKHR DrawIndirectCount Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    101 vkCmdDrawMeshTasksEXT DrawMeshTasksEXT Draw (a: u32, b: u32, c: u32) [];
    102 vkCmdDrawMeshTasksIndirectCountEXT DrawMeshTasksIndirectCountEXT Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    103 vkCmdDrawMeshTasksIndirectCountNV DrawMeshTasksIndirectCountNV Draw (a: u64, b: u64, c: u64, d: u64, e: u32, f: u32) [];
    104 vkCmdDrawMeshTasksIndirectEXT DrawMeshTasksIndirectEXT Draw (a: u64, b: u64, c: u32, d: u32) [];
    105 vkCmdDrawMeshTasksIndirectNV DrawMeshTasksIndirectNV Draw (a: u64, b: u64, c: u32, d: u32) [];
    106 vkCmdDrawMeshTasksNV DrawMeshTasksNV Draw (a: u32, b: u32) [];
    107 vkCmdDrawMultiEXT DrawMultiEXT Draw (a: u32, b: usize, c: u32, d: u32, e: u32) [Ignorable(8, Strided(0, 32), Plain(8))];
    108 vkCmdDrawMultiIndexedEXT DrawMultiIndexedEXT Draw (a: u32, b: usize, c: u32, d: u32, e: u32, f: usize) [Ignorable(8, Strided(0, 32), Plain(12)), Pointer(40, Fixed(1), Plain(4))];
    109 vkCmdEncodeVideoKHR EncodeVideoKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&VIDEO_ENCODE_INFO_KHR))];
    110 vkCmdEndConditionalRenderingEXT EndConditionalRenderingEXT Other () [];
    111 vkCmdEndDebugUtilsLabelEXT EndDebugUtilsLabelEXT Other () [];
    112 vkCmdEndPerTileExecutionQCOM EndPerTileExecutionQCOM Other (a: usize) [Pointer(0, Fixed(1), Structure(&PER_TILE_END_INFO_QCOM))];
    113 vkCmdEndQuery EndQuery Other (a: u64, b: u32) [];
    114 vkCmdEndQueryIndexedEXT EndQueryIndexedEXT Other (a: u64, b: u32, c: u32) [];
    115 vkCmdEndRenderPass EndRenderPass Other () [];
    116 vkCmdEndRenderPass2 EndRenderPass2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&SUBPASS_END_INFO))];
    117 vkCmdEndRenderPass2KHR EndRenderPass2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&SUBPASS_END_INFO))];
    118 vkCmdEndRendering EndRendering Other () [];
    119 vkCmdEndRendering2EXT EndRendering2KHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_END_INFO_KHR))];
    120 vkCmdEndRendering2KHR EndRendering2KHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_END_INFO_KHR))];
    121 vkCmdEndRenderingKHR EndRendering Other () [];
    122 vkCmdEndTransformFeedbackEXT EndTransformFeedbackEXT Other (a: u32, b: u32, c: usize, d: usize) [Ignorable(16, Counted(8), Plain(8)), Pointer(24, Counted(8), Plain(8))];
    123 vkCmdEndVideoCodingKHR EndVideoCodingKHR Other (a: usize) [Pointer(0, Fixed(1), Structure(&VIDEO_END_CODING_INFO_KHR))];
    124 vkCmdExecuteCommands ExecuteCommands Other (a: u32, b: usize) [Pointer(8, Counted(0), Plain(8))];
    125 vkCmdExecuteGeneratedCommandsEXT ExecuteGeneratedCommandsEXT Generated (a: u32, b: usize) [Pointer(8, Fixed(1), Structure(&GENERATED_COMMANDS_INFO_EXT))];
    126 vkCmdExecuteGeneratedCommandsNV ExecuteGeneratedCommandsNV Generated (a: u32, b: usize) [Pointer(8, Fixed(1), Structure(&GENERATED_COMMANDS_INFO_NV))];
    127 vkCmdFillBuffer FillBuffer Other (a: u64, b: u64, c: u64, d: u32) [];
    128 vkCmdInsertDebugUtilsLabelEXT InsertDebugUtilsLabelEXT Other (a: usize) [Pointer(0, Fixed(1), Structure(&DEBUG_UTILS_LABEL_EXT))];
    129 vkCmdNextSubpass NextSubpass Other (a: u32) [];
    130 vkCmdNextSubpass2 NextSubpass2 Other (a: usize, b: usize) [Pointer(0, Fixed(1), Structure(&SUBPASS_BEGIN_INFO)), Pointer(8, Fixed(1), Structure(&SUBPASS_END_INFO))];
    131 vkCmdNextSubpass2KHR NextSubpass2 Other (a: usize, b: usize) [Pointer(0, Fixed(1), Structure(&SUBPASS_BEGIN_INFO)), Pointer(8, Fixed(1), Structure(&SUBPASS_END_INFO))];
    132 vkCmdOpticalFlowExecuteNV OpticalFlowExecuteNV Other (a: u64, b: usize) [Pointer(8, Fixed(1), Structure(&OPTICAL_FLOW_EXECUTE_INFO_NV))];
    133 vkCmdPipelineBarrier PipelineBarrier Other (a: u32, b: u32, c: u32, d: u32, e: usize, f: u32, g: usize, h: u32, i: usize) [Pointer(32, Counted(24), Structure(&MEMORY_BARRIER)), Pointer(48, Counted(40), Structure(&BUFFER_MEMORY_BARRIER)), Pointer(64, Counted(56), Structure(&IMAGE_MEMORY_BARRIER))];
    134 vkCmdPipelineBarrier2 PipelineBarrier2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&DEPENDENCY_INFO))];
    135 vkCmdPipelineBarrier2KHR PipelineBarrier2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&DEPENDENCY_INFO))];
    136 vkCmdPreprocessGeneratedCommandsEXT PreprocessGeneratedCommandsEXT Other (a: usize, b: usize) [Pointer(0, Fixed(1), Structure(&GENERATED_COMMANDS_INFO_EXT))];
    137 vkCmdPreprocessGeneratedCommandsNV PreprocessGeneratedCommandsNV Other (a: usize) [Pointer(0, Fixed(1), Structure(&GENERATED_COMMANDS_INFO_NV))];
    138 vkCmdPushConstants PushConstants State (a: u64, b: u32, c: u32, d: u32, e: usize) [Kept(0, PipelineLayout), Pointer(32, Counted(24), Plain(1))];
    139 vkCmdPushConstants2 PushConstants2 State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_CONSTANTS_INFO))];
    140 vkCmdPushConstants2KHR PushConstants2 State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_CONSTANTS_INFO))];
    141 vkCmdPushDataEXT PushDataEXT State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_DATA_INFO_EXT))];
    142 vkCmdPushDescriptorSet PushDescriptorSet State (a: u32, b: u64, c: u32, d: u32, e: usize) [Kept(8, PipelineLayout), Pointer(32, Counted(24), Structure(&WRITE_DESCRIPTOR_SET))];
    143 vkCmdPushDescriptorSet2 PushDescriptorSet2 State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_DESCRIPTOR_SET_INFO))];
    144 vkCmdPushDescriptorSet2KHR PushDescriptorSet2 State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_DESCRIPTOR_SET_INFO))];
    145 vkCmdPushDescriptorSetKHR PushDescriptorSet State (a: u32, b: u64, c: u32, d: u32, e: usize) [Kept(8, PipelineLayout), Pointer(32, Counted(24), Structure(&WRITE_DESCRIPTOR_SET))];
    146 vkCmdPushDescriptorSetWithTemplate PushDescriptorSetWithTemplate State (a: u64, b: u64, c: u32, d: usize) [Kept(0, DescriptorUpdateTemplate), Kept(8, PipelineLayout), Ignorable(24, OfTemplate(0), Plain(1))];
    147 vkCmdPushDescriptorSetWithTemplate2 PushDescriptorSetWithTemplate2 State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO))];
    148 vkCmdPushDescriptorSetWithTemplate2KHR PushDescriptorSetWithTemplate2 State (a: usize) [Pointer(0, Fixed(1), Structure(&PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO))];
    149 vkCmdPushDescriptorSetWithTemplateKHR PushDescriptorSetWithTemplate State (a: u64, b: u64, c: u32, d: usize) [Kept(0, DescriptorUpdateTemplate), Kept(8, PipelineLayout), Ignorable(24, OfTemplate(0), Plain(1))];
    150 vkCmdResetEvent ResetEvent Other (a: u64, b: u32) [];
    151 vkCmdResetEvent2 ResetEvent2 Other (a: u64, b: u64) [];
    152 vkCmdResetEvent2KHR ResetEvent2 Other (a: u64, b: u64) [];
    153 vkCmdResetQueryPool ResetQueryPool Other (a: u64, b: u32, c: u32) [];
    154 vkCmdResolveImage ResolveImage Other (a: u64, b: u32, c: u64, d: u32, e: u32, f: usize) [Pointer(40, Counted(32), Plain(68))];
    155 vkCmdResolveImage2 ResolveImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&RESOLVE_IMAGE_INFO2))];
    156 vkCmdResolveImage2KHR ResolveImage2 Other (a: usize) [Pointer(0, Fixed(1), Structure(&RESOLVE_IMAGE_INFO2))];
    157 vkCmdSetAlphaToCoverageEnableEXT SetAlphaToCoverageEnableEXT State (a: u32) [];
    158 vkCmdSetAlphaToOneEnableEXT SetAlphaToOneEnableEXT State (a: u32) [];
    159 vkCmdSetAttachmentFeedbackLoopEnableEXT SetAttachmentFeedbackLoopEnableEXT State (a: u32) [];
    160 vkCmdSetBlendConstants SetBlendConstants State (a: usize) [Pointer(0, Fixed(4), Plain(4))];
    161 vkCmdSetCheckpointNV SetCheckpointNV Other (a: usize) [];
    162 vkCmdSetCoarseSampleOrderNV SetCoarseSampleOrderNV State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Structure(&COARSE_SAMPLE_ORDER_CUSTOM_NV))];
    163 vkCmdSetColorBlendAdvancedEXT SetColorBlendAdvancedEXT State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(20))];
    164 vkCmdSetColorBlendEnableEXT SetColorBlendEnableEXT State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(4))];
    165 vkCmdSetColorBlendEquationEXT SetColorBlendEquationEXT State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(24))];
    166 vkCmdSetColorWriteEnableEXT SetColorWriteEnableEXT State (a: u32, b: usize) [Pointer(8, Counted(0), Plain(4))];
    167 vkCmdSetColorWriteMaskEXT SetColorWriteMaskEXT State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(4))];
    168 vkCmdSetComputeOccupancyPriorityNV SetComputeOccupancyPriorityNV State (a: usize) [Pointer(0, Fixed(1), Structure(&COMPUTE_OCCUPANCY_PRIORITY_PARAMETERS_NV))];
    169 vkCmdSetConservativeRasterizationModeEXT SetConservativeRasterizationModeEXT State (a: u32) [];
    170 vkCmdSetCoverageModulationModeNV SetCoverageModulationModeNV State (a: u32) [];
    171 vkCmdSetCoverageModulationTableEnableNV SetCoverageModulationTableEnableNV State (a: u32) [];
    172 vkCmdSetCoverageModulationTableNV SetCoverageModulationTableNV State (a: u32, b: usize) [Pointer(8, Counted(0), Plain(4))];
    173 vkCmdSetCoverageReductionModeNV SetCoverageReductionModeNV State (a: u32) [];
    174 vkCmdSetCoverageToColorEnableNV SetCoverageToColorEnableNV State (a: u32) [];
    175 vkCmdSetCoverageToColorLocationNV SetCoverageToColorLocationNV State (a: u32) [];
    176 vkCmdSetCullMode SetCullMode State (a: u32) [];
    177 vkCmdSetCullModeEXT SetCullMode State (a: u32) [];
    178 vkCmdSetDepthBias SetDepthBias State (a: f32, b: f32, c: f32) [];
    179 vkCmdSetDepthBias2EXT SetDepthBias2EXT State (a: usize) [Pointer(0, Fixed(1), Structure(&DEPTH_BIAS_INFO_EXT))];
    180 vkCmdSetDepthBiasEnable SetDepthBiasEnable State (a: u32) [];
    181 vkCmdSetDepthBiasEnableEXT SetDepthBiasEnable State (a: u32) [];
    182 vkCmdSetDepthBounds SetDepthBounds State (a: f32, b: f32) [];
    183 vkCmdSetDepthBoundsTestEnable SetDepthBoundsTestEnable State (a: u32) [];
    184 vkCmdSetDepthBoundsTestEnableEXT SetDepthBoundsTestEnable State (a: u32) [];
    185 vkCmdSetDepthClampEnableEXT SetDepthClampEnableEXT State (a: u32) [];
    186 vkCmdSetDepthClampRangeEXT SetDepthClampRangeEXT State (a: u32, b: usize) [Pointer(8, Fixed(1), Plain(8))];
    187 vkCmdSetDepthClipEnableEXT SetDepthClipEnableEXT State (a: u32) [];
    188 vkCmdSetDepthClipNegativeOneToOneEXT SetDepthClipNegativeOneToOneEXT State (a: u32) [];
    189 vkCmdSetDepthCompareOp SetDepthCompareOp State (a: u32) [];
    190 vkCmdSetDepthCompareOpEXT SetDepthCompareOp State (a: u32) [];
    191 vkCmdSetDepthTestEnable SetDepthTestEnable State (a: u32) [];
    192 vkCmdSetDepthTestEnableEXT SetDepthTestEnable State (a: u32) [];
    193 vkCmdSetDepthWriteEnable SetDepthWriteEnable State (a: u32) [];
    194 vkCmdSetDepthWriteEnableEXT SetDepthWriteEnable State (a: u32) [];
    195 vkCmdSetDescriptorBufferOffsets2EXT SetDescriptorBufferOffsets2EXT State (a: usize) [Pointer(0, Fixed(1), Structure(&SET_DESCRIPTOR_BUFFER_OFFSETS_INFO_EXT))];
    196 vkCmdSetDescriptorBufferOffsetsEXT SetDescriptorBufferOffsetsEXT State (a: u32, b: u64, c: u32, d: u32, e: usize, f: usize) [Kept(8, PipelineLayout), Pointer(32, Counted(24), Plain(4)), Pointer(40, Counted(24), Plain(8))];
    197 vkCmdSetDeviceMask SetDeviceMask State (a: u32) [];
    198 vkCmdSetDeviceMaskKHR SetDeviceMask State (a: u32) [];
    199 vkCmdSetDiscardRectangleEXT SetDiscardRectangleEXT State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(16))];
    200 vkCmdSetDiscardRectangleEnableEXT SetDiscardRectangleEnableEXT State (a: u32) [];
    201 vkCmdSetDiscardRectangleModeEXT SetDiscardRectangleModeEXT State (a: u32) [];
    202 vkCmdSetEvent SetEvent Other (a: u64, b: u32) [];
    203 vkCmdSetEvent2 SetEvent2 Other (a: u64, b: usize) [Pointer(8, Fixed(1), Structure(&DEPENDENCY_INFO))];
    204 vkCmdSetEvent2KHR SetEvent2 Other (a: u64, b: usize) [Pointer(8, Fixed(1), Structure(&DEPENDENCY_INFO))];
    205 vkCmdSetExclusiveScissorEnableNV SetExclusiveScissorEnableNV State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(4))];
    206 vkCmdSetExclusiveScissorNV SetExclusiveScissorNV State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(16))];
    207 vkCmdSetExtraPrimitiveOverestimationSizeEXT SetExtraPrimitiveOverestimationSizeEXT State (a: f32) [];
    208 vkCmdSetFragmentShadingRateEnumNV SetFragmentShadingRateEnumNV State (a: u32, b: usize) [Pointer(8, Fixed(2), Plain(4))];
    209 vkCmdSetFragmentShadingRateKHR SetFragmentShadingRateKHR State (a: usize, b: usize) [Pointer(0, Fixed(1), Plain(8)), Pointer(8, Fixed(2), Plain(4))];
    210 vkCmdSetFrontFace SetFrontFace State (a: u32) [];
    211 vkCmdSetFrontFaceEXT SetFrontFace State (a: u32) [];
    212 vkCmdSetLineRasterizationModeEXT SetLineRasterizationModeEXT State (a: u32) [];
    213 vkCmdSetLineStipple SetLineStipple State (a: u32, b: u16) [];
    214 vkCmdSetLineStippleEXT SetLineStipple State (a: u32, b: u16) [];
    215 vkCmdSetLineStippleEnableEXT SetLineStippleEnableEXT State (a: u32) [];
    216 vkCmdSetLineStippleKHR SetLineStipple State (a: u32, b: u16) [];
    217 vkCmdSetLineWidth SetLineWidth State (a: f32) [];
    218 vkCmdSetLogicOpEXT SetLogicOpEXT State (a: u32) [];
    219 vkCmdSetLogicOpEnableEXT SetLogicOpEnableEXT State (a: u32) [];
    220 vkCmdSetPatchControlPointsEXT SetPatchControlPointsEXT State (a: u32) [];
    221 vkCmdSetPolygonModeEXT SetPolygonModeEXT State (a: u32) [];
    222 vkCmdSetPrimitiveRestartEnable SetPrimitiveRestartEnable State (a: u32) [];
    223 vkCmdSetPrimitiveRestartEnableEXT SetPrimitiveRestartEnable State (a: u32) [];
    224 vkCmdSetPrimitiveTopology SetPrimitiveTopology State (a: u32) [];
    225 vkCmdSetPrimitiveTopologyEXT SetPrimitiveTopology State (a: u32) [];
    226 vkCmdSetProvokingVertexModeEXT SetProvokingVertexModeEXT State (a: u32) [];
    227 vkCmdSetRasterizationSamplesEXT SetRasterizationSamplesEXT State (a: u32) [];
    228 vkCmdSetRasterizationStreamEXT SetRasterizationStreamEXT State (a: u32) [];
    229 vkCmdSetRasterizerDiscardEnable SetRasterizerDiscardEnable State (a: u32) [];
    230 vkCmdSetRasterizerDiscardEnableEXT SetRasterizerDiscardEnable State (a: u32) [];
    231 vkCmdSetRayTracingPipelineStackSizeKHR SetRayTracingPipelineStackSizeKHR State (a: u32) [];
    232 vkCmdSetRenderingAttachmentLocations SetRenderingAttachmentLocations State (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_ATTACHMENT_LOCATION_INFO))];
    233 vkCmdSetRenderingAttachmentLocationsKHR SetRenderingAttachmentLocations State (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_ATTACHMENT_LOCATION_INFO))];
    234 vkCmdSetRenderingInputAttachmentIndices SetRenderingInputAttachmentIndices State (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_INPUT_ATTACHMENT_INDEX_INFO))];
    235 vkCmdSetRenderingInputAttachmentIndicesKHR SetRenderingInputAttachmentIndices State (a: usize) [Pointer(0, Fixed(1), Structure(&RENDERING_INPUT_ATTACHMENT_INDEX_INFO))];
    236 vkCmdSetRepresentativeFragmentTestEnableNV SetRepresentativeFragmentTestEnableNV State (a: u32) [];
    237 vkCmdSetSampleLocationsEXT SetSampleLocationsEXT State (a: usize) [Pointer(0, Fixed(1), Structure(&SAMPLE_LOCATIONS_INFO_EXT))];
    238 vkCmdSetSampleLocationsEnableEXT SetSampleLocationsEnableEXT State (a: u32) [];
    239 vkCmdSetSampleMaskEXT SetSampleMaskEXT State (a: u32, b: usize) [Pointer(8, SampleWords(0), Plain(4))];
    240 vkCmdSetScissor SetScissor State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(16))];
    241 vkCmdSetScissorWithCount SetScissorWithCount State (a: u32, b: usize) [Pointer(8, Counted(0), Plain(16))];
    242 vkCmdSetScissorWithCountEXT SetScissorWithCount State (a: u32, b: usize) [Pointer(8, Counted(0), Plain(16))];
    243 vkCmdSetShadingRateImageEnableNV SetShadingRateImageEnableNV State (a: u32) [];
    244 vkCmdSetStencilCompareMask SetStencilCompareMask State (a: u32, b: u32) [];
    245 vkCmdSetStencilOp SetStencilOp State (a: u32, b: u32, c: u32, d: u32, e: u32) [];
    246 vkCmdSetStencilOpEXT SetStencilOp State (a: u32, b: u32, c: u32, d: u32, e: u32) [];
    247 vkCmdSetStencilReference SetStencilReference State (a: u32, b: u32) [];
    248 vkCmdSetStencilTestEnable SetStencilTestEnable State (a: u32) [];
    249 vkCmdSetStencilTestEnableEXT SetStencilTestEnable State (a: u32) [];
    250 vkCmdSetStencilWriteMask SetStencilWriteMask State (a: u32, b: u32) [];
    251 vkCmdSetTessellationDomainOriginEXT SetTessellationDomainOriginEXT State (a: u32) [];
    252 vkCmdSetVertexInputEXT SetVertexInputEXT State (a: u32, b: usize, c: u32, d: usize) [Pointer(8, Counted(0), Structure(&VERTEX_INPUT_BINDING_DESCRIPTION2_EXT)), Pointer(24, Counted(16), Structure(&VERTEX_INPUT_ATTRIBUTE_DESCRIPTION2_EXT))];
    253 vkCmdSetViewport SetViewport State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(24))];
    254 vkCmdSetViewportShadingRatePaletteNV SetViewportShadingRatePaletteNV State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Structure(&SHADING_RATE_PALETTE_NV))];
    255 vkCmdSetViewportSwizzleNV SetViewportSwizzleNV State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(16))];
    256 vkCmdSetViewportWScalingEnableNV SetViewportWScalingEnableNV State (a: u32) [];
    257 vkCmdSetViewportWScalingNV SetViewportWScalingNV State (a: u32, b: u32, c: usize) [Pointer(16, Counted(8), Plain(8))];
    258 vkCmdSetViewportWithCount SetViewportWithCount State (a: u32, b: usize) [Pointer(8, Counted(0), Plain(24))];
    259 vkCmdSetViewportWithCountEXT SetViewportWithCount State (a: u32, b: usize) [Pointer(8, Counted(0), Plain(24))];
    260 vkCmdSubpassShadingHUAWEI SubpassShadingHUAWEI Other () [];
    261 vkCmdTraceRaysIndirect2KHR TraceRaysIndirect2KHR TraceRays (a: u64) [];
    262 vkCmdTraceRaysIndirectKHR TraceRaysIndirectKHR TraceRays (a: usize, b: usize, c: usize, d: usize, e: u64) [Pointer(0, Fixed(1), Plain(24)), Pointer(8, Fixed(1), Plain(24)), Pointer(16, Fixed(1), Plain(24)), Pointer(24, Fixed(1), Plain(24))];
    263 vkCmdTraceRaysKHR TraceRaysKHR TraceRays (a: usize, b: usize, c: usize, d: usize, e: u32, f: u32, g: u32) [Pointer(0, Fixed(1), Plain(24)), Pointer(8, Fixed(1), Plain(24)), Pointer(16, Fixed(1), Plain(24)), Pointer(24, Fixed(1), Plain(24))];
    264 vkCmdTraceRaysNV TraceRaysNV TraceRays (a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64, h: u64, i: u64, j: u64, k: u64, l: u32, m: u32, n: u32) [];
    265 vkCmdUpdateBuffer UpdateBuffer Other (a: u64, b: u64, c: u64, d: usize) [Pointer(24, Wide(16), Plain(1))];
    266 vkCmdUpdatePipelineIndirectBufferNV UpdatePipelineIndirectBufferNV Other (a: u32, b: u64) [];
    267 vkCmdWaitEvents WaitEvents Other (a: u32, b: usize, c: u32, d: u32, e: u32, f: usize, g: u32, h: usize, i: u32, j: usize) [Pointer(8, Counted(0), Plain(8)), Pointer(40, Counted(32), Structure(&MEMORY_BARRIER)), Pointer(56, Counted(48), Structure(&BUFFER_MEMORY_BARRIER)), Pointer(72, Counted(64), Structure(&IMAGE_MEMORY_BARRIER))];
    268 vkCmdWaitEvents2 WaitEvents2 Other (a: u32, b: usize, c: usize) [Pointer(8, Counted(0), Plain(8)), Pointer(16, Counted(0), Structure(&DEPENDENCY_INFO))];
    269 vkCmdWaitEvents2KHR WaitEvents2 Other (a: u32, b: usize, c: usize) [Pointer(8, Counted(0), Plain(8)), Pointer(16, Counted(0), Structure(&DEPENDENCY_INFO))];
    270 vkCmdWriteAccelerationStructuresPropertiesKHR WriteAccelerationStructuresPropertiesKHR Other (a: u32, b: usize, c: u32, d: u64, e: u32) [Pointer(8, Counted(0), Plain(8))];
    271 vkCmdWriteAccelerationStructuresPropertiesNV WriteAccelerationStructuresPropertiesNV Other (a: u32, b: usize, c: u32, d: u64, e: u32) [Pointer(8, Counted(0), Plain(8))];
    272 vkCmdWriteBufferMarker2AMD WriteBufferMarker2AMD Other (a: u64, b: u64, c: u64, d: u32) [];
    273 vkCmdWriteBufferMarkerAMD WriteBufferMarkerAMD Other (a: u32, b: u64, c: u64, d: u32) [];
    274 vkCmdWriteMicromapsPropertiesEXT WriteMicromapsPropertiesEXT Other (a: u32, b: usize, c: u32, d: u64, e: u32) [Pointer(8, Counted(0), Plain(8))];
    275 vkCmdWriteTimestamp WriteTimestamp Other (a: u32, b: u64, c: u32) [];
    276 vkCmdWriteTimestamp2 WriteTimestamp2 Other (a: u64, b: u64, c: u32) [];
    277 vkCmdWriteTimestamp2KHR WriteTimestamp2 Other (a: u64, b: u64, c: u32) [];
}

/// The structures that may stand in a chain, by their type.
#[rustfmt::skip]
pub static CHAINED: &[(i32, &Shape)] = &[
    (16, &SHADER_MODULE_CREATE_INFO),
    (30, &PIPELINE_LAYOUT_CREATE_INFO),
    (1000018000, &PIPELINE_RASTERIZATION_STATE_RASTERIZATION_ORDER_AMD),
    (1000028002, &PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT),
    (1000038003, &VIDEO_ENCODE_H264_PICTURE_INFO_KHR),
    (1000038004, &VIDEO_ENCODE_H264_DPB_SLOT_INFO_KHR),
    (1000038006, &VIDEO_ENCODE_H264_GOP_REMAINING_FRAME_INFO_KHR),
    (1000038008, &VIDEO_ENCODE_H264_RATE_CONTROL_INFO_KHR),
    (1000038009, &VIDEO_ENCODE_H264_RATE_CONTROL_LAYER_INFO_KHR),
    (1000039003, &VIDEO_ENCODE_H265_PICTURE_INFO_KHR),
    (1000039004, &VIDEO_ENCODE_H265_DPB_SLOT_INFO_KHR),
    (1000039006, &VIDEO_ENCODE_H265_GOP_REMAINING_FRAME_INFO_KHR),
    (1000039009, &VIDEO_ENCODE_H265_RATE_CONTROL_INFO_KHR),
    (1000039010, &VIDEO_ENCODE_H265_RATE_CONTROL_LAYER_INFO_KHR),
    (1000040001, &VIDEO_DECODE_H264_PICTURE_INFO_KHR),
    (1000040006, &VIDEO_DECODE_H264_DPB_SLOT_INFO_KHR),
    (1000044002, &PIPELINE_RENDERING_CREATE_INFO),
    (1000044006, &RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR),
    (1000044007, &RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_INFO_EXT),
    (1000044008, &ATTACHMENT_SAMPLE_COUNT_INFO_AMD),
    (1000044009, &MULTIVIEW_PER_VIEW_ATTRIBUTES_INFO_NVX),
    (1000053000, &RENDER_PASS_MULTIVIEW_CREATE_INFO),
    (1000060003, &DEVICE_GROUP_RENDER_PASS_BEGIN_INFO),
    (1000068000, &PIPELINE_ROBUSTNESS_CREATE_INFO),
    (1000087000, &PIPELINE_VIEWPORT_WSCALING_STATE_CREATE_INFO_NV),
    (1000098000, &PIPELINE_VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV),
    (1000099001, &PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT),
    (1000101001, &PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT),
    (1000102001, &PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT),
    (1000108003, &RENDER_PASS_ATTACHMENT_BEGIN_INFO),
    (1000117001, &RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO),
    (1000117003, &PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO),
    (1000128000, &DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
    (1000129005, &EXTERNAL_FORMAT_ANDROID),
    (1000130001, &SAMPLER_REDUCTION_MODE_CREATE_INFO),
    (1000134004, &PIPELINE_SHADER_STAGE_NODE_CREATE_INFO_AMDX),
    (1000135006, &SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT),
    (1000135011, &SAMPLER_CUSTOM_BORDER_COLOR_INDEX_CREATE_INFO_EXT),
    (1000138002, &WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK),
    (1000143000, &SAMPLE_LOCATIONS_INFO_EXT),
    (1000143001, &RENDER_PASS_SAMPLE_LOCATIONS_BEGIN_INFO_EXT),
    (1000143002, &PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT),
    (1000148002, &PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT),
    (1000149000, &PIPELINE_COVERAGE_TO_COLOR_STATE_CREATE_INFO_NV),
    (1000150007, &WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR),
    (1000152000, &PIPELINE_COVERAGE_MODULATION_STATE_CREATE_INFO_NV),
    (1000156001, &SAMPLER_YCBCR_CONVERSION_INFO),
    (1000160001, &SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT),
    (1000164000, &PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV),
    (1000164005, &PIPELINE_VIEWPORT_COARSE_SAMPLE_ORDER_STATE_CREATE_INFO_NV),
    (1000165007, &WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_NV),
    (1000166001, &PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV),
    (1000183000, &PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD),
    (1000187004, &VIDEO_DECODE_H265_PICTURE_INFO_KHR),
    (1000187005, &VIDEO_DECODE_H265_DPB_SLOT_INFO_KHR),
    (1000190001, &PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO),
    (1000192000, &PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
    (1000199001, &SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE),
    (1000205000, &PIPELINE_VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV),
    (1000218002, &RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT),
    (1000225001, &PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
    (1000226000, &FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR),
    (1000226001, &PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR),
    (1000232001, &RENDERING_ATTACHMENT_LOCATION_INFO),
    (1000232002, &RENDERING_INPUT_ATTACHMENT_INDEX_INFO),
    (1000241001, &ATTACHMENT_REFERENCE_STENCIL_LAYOUT),
    (1000241002, &ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT),
    (1000247000, &VALIDATION_FEATURES_EXT),
    (1000250001, &PIPELINE_COVERAGE_REDUCTION_STATE_CREATE_INFO_NV),
    (1000254001, &PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT),
    (1000259001, &PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO),
    (1000277002, &GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV),
    (1000282001, &RENDER_PASS_TRANSFORM_BEGIN_INFO_QCOM),
    (1000283002, &DEPTH_BIAS_REPRESENTATION_INFO_EXT),
    (1000287000, &SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT),
    (1000290000, &PIPELINE_LIBRARY_CREATE_INFO_KHR),
    (1000298010, &PIPELINE_OFFLINE_CREATE_INFO),
    (1000299001, &VIDEO_ENCODE_RATE_CONTROL_INFO_KHR),
    (1000299008, &VIDEO_ENCODE_QUALITY_LEVEL_INFO_KHR),
    (1000309002, &RENDER_PASS_TILE_SHADING_CREATE_INFO_QCOM),
    (1000314000, &MEMORY_BARRIER2),
    (1000316010, &OPAQUE_CAPTURE_DESCRIPTOR_DATA_CREATE_INFO_EXT),
    (1000316012, &DESCRIPTOR_BUFFER_BINDING_PUSH_DESCRIPTOR_BUFFER_HANDLE_EXT),
    (1000320002, &GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
    (1000326002, &PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV),
    (1000327000, &ACCELERATION_STRUCTURE_GEOMETRY_MOTION_TRIANGLES_DATA_NV),
    (1000333000, &COPY_COMMAND_TRANSFORM_INFO_QCOM),
    (1000355001, &PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT),
    (1000369000, &SUBPASS_SHADING_PIPELINE_CREATE_INFO_HUAWEI),
    (1000376002, &MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT),
    (1000381001, &PIPELINE_COLOR_WRITE_CREATE_INFO_EXT),
    (1000396009, &ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_EXT),
    (1000397002, &ACCELERATION_STRUCTURE_TRIANGLES_DISPLACEMENT_MICROMAP_NV),
    (1000411001, &SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT),
    (1000424002, &RENDER_PASS_STRIPE_BEGIN_INFO_ARM),
    (1000425002, &RENDER_PASS_FRAGMENT_DENSITY_MAP_OFFSET_END_INFO_EXT),
    (1000428001, &COMPUTE_PIPELINE_INDIRECT_BUFFER_INFO_NV),
    (1000429009, &ACCELERATION_STRUCTURE_GEOMETRY_LINEAR_SWEPT_SPHERES_DATA_NV),
    (1000429010, &ACCELERATION_STRUCTURE_GEOMETRY_SPHERES_DATA_NV),
    (1000452005, &EXTERNAL_FORMAT_OHOS),
    (1000453000, &EXTERNAL_MEMORY_ACQUIRE_UNMODIFIED_EXT),
    (1000458001, &RENDER_PASS_CREATION_CONTROL_EXT),
    (1000458002, &RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT),
    (1000458003, &RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT),
    (1000460003, &WRITE_DESCRIPTOR_SET_TENSOR_ARM),
    (1000460008, &TENSOR_MEMORY_BARRIER_ARM),
    (1000460013, &TENSOR_DEPENDENCY_INFO_ARM),
    (1000462002, &PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT),
    (1000470005, &PIPELINE_CREATE_FLAGS2_CREATE_INFO),
    (1000470006, &BUFFER_USAGE_FLAGS2_CREATE_INFO),
    (1000478001, &ACCELERATION_STRUCTURE_DENSE_GEOMETRY_FORMAT_TRIANGLES_DATA_AMDX),
    (1000483002, &PIPELINE_BINARY_INFO_KHR),
    (1000510001, &MULTIVIEW_PER_VIEW_RENDER_AREAS_RENDER_PASS_BEGIN_INFO_QCOM),
    (1000512001, &VIDEO_DECODE_AV1_PICTURE_INFO_KHR),
    (1000512005, &VIDEO_DECODE_AV1_DPB_SLOT_INFO_KHR),
    (1000513002, &VIDEO_ENCODE_AV1_PICTURE_INFO_KHR),
    (1000513003, &VIDEO_ENCODE_AV1_DPB_SLOT_INFO_KHR),
    (1000513006, &VIDEO_ENCODE_AV1_RATE_CONTROL_INFO_KHR),
    (1000513007, &VIDEO_ENCODE_AV1_RATE_CONTROL_LAYER_INFO_KHR),
    (1000513010, &VIDEO_ENCODE_AV1_GOP_REMAINING_FRAME_INFO_KHR),
    (1000514002, &VIDEO_DECODE_VP9_PICTURE_INFO_KHR),
    (1000515001, &VIDEO_INLINE_QUERY_INFO_KHR),
    (1000518002, &SAMPLER_BLOCK_MATCH_WINDOW_CREATE_INFO_QCOM),
    (1000519000, &SAMPLER_CUBIC_WEIGHTS_CREATE_INFO_QCOM),
    (1000519002, &BLIT_IMAGE_CUBIC_WEIGHTS_INFO_QCOM),
    (1000527001, &ATTACHMENT_FEEDBACK_LOOP_INFO_EXT),
    (1000547003, &TILE_MEMORY_BIND_INFO_QCOM),
    (1000547004, &TILE_MEMORY_SIZE_INFO_QCOM),
    (1000552002, &VIDEO_ENCODE_INTRA_REFRESH_INFO_KHR),
    (1000552003, &VIDEO_REFERENCE_INTRA_REFRESH_INFO_KHR),
    (1000553002, &VIDEO_ENCODE_QUANTIZATION_MAP_INFO_KHR),
    (1000570002, &WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV),
    (1000570005, &PARTITIONED_ACCELERATION_STRUCTURE_FLAGS_NV),
    (1000572013, &GENERATED_COMMANDS_PIPELINE_INFO_EXT),
    (1000572014, &GENERATED_COMMANDS_SHADER_INFO_EXT),
    (1000574002, &MEMORY_BARRIER_ACCESS_FLAGS3_KHR),
    (1000580000, &PUSH_CONSTANT_BANK_INFO_NV),
    (1000582001, &PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT),
    (1000586001, &VIDEO_DECODE_H264_INLINE_SESSION_PARAMETERS_INFO_KHR),
    (1000586002, &VIDEO_DECODE_H265_INLINE_SESSION_PARAMETERS_INFO_KHR),
    (1000586003, &VIDEO_DECODE_AV1_INLINE_SESSION_PARAMETERS_INFO_KHR),
    (1000605004, &RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM),
    (1000611002, &PIPELINE_FRAGMENT_DENSITY_MAP_LAYERED_CREATE_INFO_VALVE),
    (1000628002, &CUSTOM_RESOLVE_CREATE_INFO_EXT),
    (1000630002, &RENDERING_ATTACHMENT_FLAGS_INFO_KHR),
    (1000630004, &RESOLVE_IMAGE_MODE_INFO_KHR),
];

pub static ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR: Shape = shape(80, &[Chain(8), Pointer(56, Counted(48), Structure(&ACCELERATION_STRUCTURE_GEOMETRY_KHR)), Pointer(64, Counted(48), Indirect(&ACCELERATION_STRUCTURE_GEOMETRY_KHR))]);
pub static ACCELERATION_STRUCTURE_DENSE_GEOMETRY_FORMAT_TRIANGLES_DATA_AMDX: Shape = shape(56, &[Chain(8)]);
pub static ACCELERATION_STRUCTURE_GEOMETRY_KHR: Shape = shape(96, &[Chain(8), Chain(32)]);
pub static ACCELERATION_STRUCTURE_GEOMETRY_LINEAR_SWEPT_SPHERES_DATA_NV: Shape = shape(96, &[Chain(8)]);
pub static ACCELERATION_STRUCTURE_GEOMETRY_MOTION_TRIANGLES_DATA_NV: Shape = shape(24, &[Chain(8)]);
pub static ACCELERATION_STRUCTURE_GEOMETRY_SPHERES_DATA_NV: Shape = shape(88, &[Chain(8)]);
pub static ACCELERATION_STRUCTURE_INFO_NV: Shape = shape(40, &[Chain(8), Pointer(32, Counted(28), Structure(&GEOMETRY_NV))]);
pub static ACCELERATION_STRUCTURE_TRIANGLES_DISPLACEMENT_MICROMAP_NV: Shape = shape(128, &[Chain(8), Pointer(104, Counted(100), Plain(12)), Unknown(112)]);
pub static ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_EXT: Shape = shape(72, &[Chain(8), Pointer(48, Counted(44), Plain(12)), Unknown(56)]);
pub static ATTACHMENT_DESCRIPTION2: Shape = shape(56, &[Chain(8)]);
pub static ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT: Shape = shape(24, &[Chain(8)]);
pub static ATTACHMENT_FEEDBACK_LOOP_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static ATTACHMENT_REFERENCE2: Shape = shape(32, &[Chain(8)]);
pub static ATTACHMENT_REFERENCE_STENCIL_LAYOUT: Shape = shape(24, &[Chain(8)]);
pub static ATTACHMENT_SAMPLE_COUNT_INFO_AMD: Shape = shape(40, &[Chain(8), Ignorable(24, Counted(16), Plain(4))]);
pub static ATTACHMENT_SAMPLE_LOCATIONS_EXT: Shape = shape(48, &[Chain(16), Pointer(40, Counted(36), Plain(8))]);
pub static BEGIN_CUSTOM_RESOLVE_INFO_EXT: Shape = shape(16, &[Chain(8)]);
pub static BIND_DESCRIPTOR_BUFFER_EMBEDDED_SAMPLERS_INFO_EXT: Shape = shape(40, &[Chain(8), Kept(24, PipelineLayout)]);
pub static BIND_DESCRIPTOR_SETS_INFO: Shape = shape(64, &[Chain(8), Kept(24, PipelineLayout), Pointer(40, Counted(36), Plain(8)), Pointer(56, Counted(48), Plain(4))]);
pub static BIND_HEAP_INFO_EXT: Shape = shape(48, &[Chain(8)]);
pub static BLIT_IMAGE_CUBIC_WEIGHTS_INFO_QCOM: Shape = shape(24, &[Chain(8)]);
pub static BLIT_IMAGE_INFO2: Shape = shape(64, &[Chain(8), Pointer(48, Counted(44), Structure(&IMAGE_BLIT2))]);
pub static BUFFER_COPY2: Shape = shape(40, &[Chain(8)]);
pub static BUFFER_IMAGE_COPY2: Shape = shape(72, &[Chain(8)]);
pub static BUFFER_MEMORY_BARRIER: Shape = shape(56, &[Chain(8)]);
pub static BUFFER_MEMORY_BARRIER2: Shape = shape(80, &[Chain(8)]);
pub static BUFFER_USAGE_FLAGS2_CREATE_INFO: Shape = shape(24, &[Chain(8)]);
pub static BUILD_PARTITIONED_ACCELERATION_STRUCTURE_INFO_NV: Shape = shape(96, &[Chain(8), Chain(24)]);
pub static CLUSTER_ACCELERATION_STRUCTURE_CLUSTERS_BOTTOM_LEVEL_INPUT_NV: Shape = shape(24, &[Chain(8)]);
pub static CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV: Shape = shape(160, &[Chain(8), Chain(24), Unknown(48)]);
pub static CLUSTER_ACCELERATION_STRUCTURE_MOVE_OBJECTS_INPUT_NV: Shape = shape(32, &[Chain(8)]);
pub static CLUSTER_ACCELERATION_STRUCTURE_TRIANGLE_CLUSTER_INPUT_NV: Shape = shape(48, &[Chain(8)]);
pub static COARSE_SAMPLE_ORDER_CUSTOM_NV: Shape = shape(24, &[Pointer(16, Counted(8), Plain(12))]);
pub static COMPUTE_OCCUPANCY_PRIORITY_PARAMETERS_NV: Shape = shape(24, &[Chain(8)]);
pub static COMPUTE_PIPELINE_CREATE_INFO: Shape = shape(96, &[Chain(8), Chain(32), Pointer(56, Text, Plain(1)), Pointer(64, Fixed(1), Structure(&SPECIALIZATION_INFO)), Kept(72, PipelineLayout)]);
pub static COMPUTE_PIPELINE_INDIRECT_BUFFER_INFO_NV: Shape = shape(40, &[Chain(8)]);
pub static CONDITIONAL_RENDERING_BEGIN_INFO_EXT: Shape = shape(40, &[Chain(8)]);
pub static CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV: Shape = shape(96, &[Chain(8), Pointer(32, Fixed(1), Plain(8))]);
pub static COPY_ACCELERATION_STRUCTURE_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static COPY_BUFFER_INFO2: Shape = shape(48, &[Chain(8), Pointer(40, Counted(32), Structure(&BUFFER_COPY2))]);
pub static COPY_BUFFER_TO_IMAGE_INFO2: Shape = shape(48, &[Chain(8), Pointer(40, Counted(36), Structure(&BUFFER_IMAGE_COPY2))]);
pub static COPY_COMMAND_TRANSFORM_INFO_QCOM: Shape = shape(24, &[Chain(8)]);
pub static COPY_IMAGE_INFO2: Shape = shape(56, &[Chain(8), Pointer(48, Counted(44), Structure(&IMAGE_COPY2))]);
pub static COPY_IMAGE_TO_BUFFER_INFO2: Shape = shape(56, &[Chain(8), Pointer(48, Counted(40), Structure(&BUFFER_IMAGE_COPY2))]);
pub static COPY_MEMORY_INDIRECT_INFO_KHR: Shape = shape(56, &[Chain(8)]);
pub static COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static COPY_MEMORY_TO_IMAGE_INDIRECT_INFO_KHR: Shape = shape(72, &[Chain(8), Pointer(64, Counted(20), Plain(16))]);
pub static COPY_MEMORY_TO_MICROMAP_INFO_EXT: Shape = shape(40, &[Chain(8)]);
pub static COPY_MICROMAP_INFO_EXT: Shape = shape(40, &[Chain(8)]);
pub static COPY_MICROMAP_TO_MEMORY_INFO_EXT: Shape = shape(40, &[Chain(8)]);
pub static COPY_TENSOR_INFO_ARM: Shape = shape(48, &[Chain(8), Pointer(40, Counted(32), Structure(&TENSOR_COPY_ARM))]);
pub static CUSTOM_RESOLVE_CREATE_INFO_EXT: Shape = shape(40, &[Chain(8), Ignorable(24, Counted(20), Plain(4))]);
pub static CU_LAUNCH_INFO_NVX: Shape = shape(88, &[Chain(8), Unknown(64), Unknown(80)]);
pub static DATA_GRAPH_PIPELINE_DISPATCH_INFO_ARM: Shape = shape(24, &[Chain(8)]);
pub static DEBUG_MARKER_MARKER_INFO_EXT: Shape = shape(40, &[Chain(8), Pointer(16, Text, Plain(1))]);
pub static DEBUG_UTILS_LABEL_EXT: Shape = shape(40, &[Chain(8), Pointer(16, Text, Plain(1))]);
pub static DEBUG_UTILS_OBJECT_NAME_INFO_EXT: Shape = shape(40, &[Chain(8), Pointer(32, Text, Plain(1))]);
pub static DECOMPRESS_MEMORY_INFO_EXT: Shape = shape(40, &[Chain(8), Pointer(32, Counted(24), Plain(32))]);
pub static DEPENDENCY_INFO: Shape = shape(64, &[Chain(8), Pointer(24, Counted(20), Structure(&MEMORY_BARRIER2)), Pointer(40, Counted(32), Structure(&BUFFER_MEMORY_BARRIER2)), Pointer(56, Counted(48), Structure(&IMAGE_MEMORY_BARRIER2))]);
pub static DEPTH_BIAS_INFO_EXT: Shape = shape(32, &[Chain(8)]);
pub static DEPTH_BIAS_REPRESENTATION_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static DESCRIPTOR_BUFFER_BINDING_INFO_EXT: Shape = shape(32, &[Chain(8)]);
pub static DESCRIPTOR_BUFFER_BINDING_PUSH_DESCRIPTOR_BUFFER_HANDLE_EXT: Shape = shape(24, &[Chain(8)]);
pub static DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT: Shape = shape(96, &[Chain(8), Unknown(40)]);
pub static DEVICE_GROUP_RENDER_PASS_BEGIN_INFO: Shape = shape(32, &[Chain(8), Pointer(24, Counted(20), Plain(16))]);
pub static DISPATCH_TILE_INFO_QCOM: Shape = shape(16, &[Chain(8)]);
pub static EXTERNAL_FORMAT_ANDROID: Shape = shape(24, &[Chain(8)]);
pub static EXTERNAL_FORMAT_OHOS: Shape = shape(24, &[Chain(8)]);
pub static EXTERNAL_MEMORY_ACQUIRE_UNMODIFIED_EXT: Shape = shape(24, &[Chain(8)]);
pub static FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR: Shape = shape(32, &[Chain(8), Pointer(16, Fixed(1), Structure(&ATTACHMENT_REFERENCE2))]);
pub static GENERATED_COMMANDS_INFO_EXT: Shape = shape(96, &[Chain(8)]);
pub static GENERATED_COMMANDS_INFO_NV: Shape = shape(120, &[Chain(8), Pointer(48, Counted(40), Plain(16))]);
pub static GENERATED_COMMANDS_PIPELINE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static GENERATED_COMMANDS_SHADER_INFO_EXT: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static GEOMETRY_NV: Shape = shape(168, &[Chain(8), Chain(32), Chain(128)]);
pub static GRAPHICS_PIPELINE_CREATE_INFO: Shape = shape(144, &[Chain(8), Ignorable(24, Counted(20), Structure(&PIPELINE_SHADER_STAGE_CREATE_INFO)), Ignorable(32, Fixed(1), Structure(&PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)), Ignorable(40, Fixed(1), Structure(&PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO)), Ignorable(48, Fixed(1), Structure(&PIPELINE_TESSELLATION_STATE_CREATE_INFO)), Ignorable(56, Fixed(1), Structure(&PIPELINE_VIEWPORT_STATE_CREATE_INFO)), Ignorable(64, Fixed(1), Structure(&PIPELINE_RASTERIZATION_STATE_CREATE_INFO)), Ignorable(72, Fixed(1), Structure(&PIPELINE_MULTISAMPLE_STATE_CREATE_INFO)), Ignorable(80, Fixed(1), Structure(&PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)), Ignorable(88, Fixed(1), Structure(&PIPELINE_COLOR_BLEND_STATE_CREATE_INFO)), Pointer(96, Fixed(1), Structure(&PIPELINE_DYNAMIC_STATE_CREATE_INFO)), Kept(104, PipelineLayout), Kept(112, RenderPass)]);
pub static GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Structure(&GRAPHICS_SHADER_GROUP_CREATE_INFO_NV)), Pointer(40, Counted(32), Plain(8))]);
pub static GRAPHICS_SHADER_GROUP_CREATE_INFO_NV: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Structure(&PIPELINE_SHADER_STAGE_CREATE_INFO)), Ignorable(32, Fixed(1), Structure(&PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)), Ignorable(40, Fixed(1), Structure(&PIPELINE_TESSELLATION_STATE_CREATE_INFO))]);
pub static IMAGE_BLIT2: Shape = shape(96, &[Chain(8)]);
pub static IMAGE_COPY2: Shape = shape(88, &[Chain(8)]);
pub static IMAGE_MEMORY_BARRIER: Shape = shape(72, &[Chain(8)]);
pub static IMAGE_MEMORY_BARRIER2: Shape = shape(96, &[Chain(8)]);
pub static IMAGE_RESOLVE2: Shape = shape(88, &[Chain(8)]);
pub static MEMORY_BARRIER: Shape = shape(24, &[Chain(8)]);
pub static MEMORY_BARRIER2: Shape = shape(48, &[Chain(8)]);
pub static MEMORY_BARRIER_ACCESS_FLAGS3_KHR: Shape = shape(32, &[Chain(8)]);
pub static MICROMAP_BUILD_INFO_EXT: Shape = shape(96, &[Chain(8), Pointer(48, Counted(40), Plain(12)), Unknown(56)]);
pub static MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static MULTIVIEW_PER_VIEW_ATTRIBUTES_INFO_NVX: Shape = shape(24, &[Chain(8)]);
pub static MULTIVIEW_PER_VIEW_RENDER_AREAS_RENDER_PASS_BEGIN_INFO_QCOM: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(16))]);
pub static OPAQUE_CAPTURE_DESCRIPTOR_DATA_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static OPTICAL_FLOW_EXECUTE_INFO_NV: Shape = shape(32, &[Chain(8), Pointer(24, Counted(20), Plain(16))]);
pub static PARTITIONED_ACCELERATION_STRUCTURE_FLAGS_NV: Shape = shape(24, &[Chain(8)]);
pub static PER_TILE_BEGIN_INFO_QCOM: Shape = shape(16, &[Chain(8)]);
pub static PER_TILE_END_INFO_QCOM: Shape = shape(16, &[Chain(8)]);
pub static PIPELINE_BINARY_INFO_KHR: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_COLOR_BLEND_STATE_CREATE_INFO: Shape = shape(56, &[Chain(8), Pointer(32, Counted(28), Plain(32))]);
pub static PIPELINE_COLOR_WRITE_CREATE_INFO_EXT: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(4))]);
pub static PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_COVERAGE_MODULATION_STATE_CREATE_INFO_NV: Shape = shape(40, &[Chain(8), Ignorable(32, Counted(28), Plain(4))]);
pub static PIPELINE_COVERAGE_REDUCTION_STATE_CREATE_INFO_NV: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_COVERAGE_TO_COLOR_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_CREATE_FLAGS2_CREATE_INFO: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_CREATION_FEEDBACK_CREATE_INFO: Shape = shape(40, &[Chain(8), Pointer(16, Fixed(1), Plain(16)), Pointer(32, Counted(24), Plain(16))]);
pub static PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO: Shape = shape(104, &[Chain(8)]);
pub static PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT: Shape = shape(40, &[Chain(8), Ignorable(32, Counted(24), Plain(16))]);
pub static PIPELINE_DYNAMIC_STATE_CREATE_INFO: Shape = shape(32, &[Chain(8), Pointer(24, Counted(20), Plain(4))]);
pub static PIPELINE_FRAGMENT_DENSITY_MAP_LAYERED_CREATE_INFO_VALVE: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_LAYOUT_CREATE_INFO: Shape = shape(48, &[Chain(8), Pointer(24, Counted(20), Handle(DescriptorSetLayout)), Pointer(40, Counted(32), Plain(12))]);
pub static PIPELINE_LIBRARY_CREATE_INFO_KHR: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Handle(Pipeline))]);
pub static PIPELINE_MULTISAMPLE_STATE_CREATE_INFO: Shape = shape(48, &[Chain(8), Ignorable(32, SampleWords(20), Plain(4))]);
pub static PIPELINE_OFFLINE_CREATE_INFO: Shape = shape(48, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_STATE_CREATE_INFO: Shape = shape(64, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_STATE_RASTERIZATION_ORDER_AMD: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_RENDERING_CREATE_INFO: Shape = shape(40, &[Chain(8), Ignorable(24, Counted(20), Plain(4))]);
pub static PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_ROBUSTNESS_CREATE_INFO: Shape = shape(32, &[Chain(8)]);
pub static PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT: Shape = shape(64, &[Chain(8), Chain(32), Pointer(56, Counted(52), Plain(8))]);
pub static PIPELINE_SHADER_STAGE_CREATE_INFO: Shape = shape(48, &[Chain(8), Pointer(32, Text, Plain(1)), Pointer(40, Fixed(1), Structure(&SPECIALIZATION_INFO))]);
pub static PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(1))]);
pub static PIPELINE_SHADER_STAGE_NODE_CREATE_INFO_AMDX: Shape = shape(32, &[Chain(8), Pointer(16, Text, Plain(1))]);
pub static PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_TESSELLATION_STATE_CREATE_INFO: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO: Shape = shape(48, &[Chain(8), Pointer(24, Counted(20), Plain(12)), Pointer(40, Counted(32), Plain(16))]);
pub static PIPELINE_VIEWPORT_COARSE_SAMPLE_ORDER_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8), Pointer(24, Counted(20), Structure(&COARSE_SAMPLE_ORDER_CUSTOM_NV))]);
pub static PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT: Shape = shape(32, &[Chain(8), Pointer(24, Fixed(1), Plain(8))]);
pub static PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static PIPELINE_VIEWPORT_EXCLUSIVE_SCISSOR_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8), Ignorable(24, Counted(16), Plain(16))]);
pub static PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8), Ignorable(24, Counted(20), Structure(&SHADING_RATE_PALETTE_NV))]);
pub static PIPELINE_VIEWPORT_STATE_CREATE_INFO: Shape = shape(48, &[Chain(8), Ignorable(24, Counted(20), Plain(24)), Ignorable(40, Counted(32), Plain(16))]);
pub static PIPELINE_VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8), Pointer(24, Counted(20), Plain(16))]);
pub static PIPELINE_VIEWPORT_WSCALING_STATE_CREATE_INFO_NV: Shape = shape(32, &[Chain(8), Ignorable(24, Counted(20), Plain(8))]);
pub static PUSH_CONSTANTS_INFO: Shape = shape(48, &[Chain(8), Kept(16, PipelineLayout), Pointer(40, Counted(32), Plain(1))]);
pub static PUSH_CONSTANT_BANK_INFO_NV: Shape = shape(24, &[Chain(8)]);
pub static PUSH_DATA_INFO_EXT: Shape = shape(40, &[Chain(8), Pointer(24, Wide(32), Plain(1))]);
pub static PUSH_DESCRIPTOR_SET_INFO: Shape = shape(48, &[Chain(8), Kept(24, PipelineLayout), Pointer(40, Counted(36), Structure(&WRITE_DESCRIPTOR_SET))]);
pub static PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO: Shape = shape(48, &[Chain(8), Kept(16, DescriptorUpdateTemplate), Kept(24, PipelineLayout), Pointer(40, OfTemplate(16), Plain(1))]);
pub static RENDERING_ATTACHMENT_FLAGS_INFO_KHR: Shape = shape(24, &[Chain(8)]);
pub static RENDERING_ATTACHMENT_INFO: Shape = shape(72, &[Chain(8)]);
pub static RENDERING_ATTACHMENT_LOCATION_INFO: Shape = shape(32, &[Chain(8), Ignorable(24, Counted(16), Plain(4))]);
pub static RENDERING_END_INFO_KHR: Shape = shape(16, &[Chain(8)]);
pub static RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_INFO_EXT: Shape = shape(32, &[Chain(8)]);
pub static RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static RENDERING_INFO: Shape = shape(72, &[Chain(8), Pointer(48, Counted(44), Structure(&RENDERING_ATTACHMENT_INFO)), Pointer(56, Fixed(1), Structure(&RENDERING_ATTACHMENT_INFO)), Pointer(64, Fixed(1), Structure(&RENDERING_ATTACHMENT_INFO))]);
pub static RENDERING_INPUT_ATTACHMENT_INDEX_INFO: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Plain(4)), Pointer(32, Fixed(1), Plain(4)), Pointer(40, Fixed(1), Plain(4))]);
pub static RENDER_PASS_ATTACHMENT_BEGIN_INFO: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static RENDER_PASS_BEGIN_INFO: Shape = shape(64, &[Chain(8), Kept(16, RenderPass), Ignorable(56, Counted(48), Plain(16))]);
pub static RENDER_PASS_CREATE_INFO: Shape = shape(64, &[Chain(8), Pointer(24, Counted(20), Plain(36)), Pointer(40, Counted(32), Structure(&SUBPASS_DESCRIPTION)), Pointer(56, Counted(48), Plain(28))]);
pub static RENDER_PASS_CREATE_INFO2: Shape = shape(80, &[Chain(8), Pointer(24, Counted(20), Structure(&ATTACHMENT_DESCRIPTION2)), Pointer(40, Counted(32), Structure(&SUBPASS_DESCRIPTION2)), Pointer(56, Counted(48), Structure(&SUBPASS_DEPENDENCY2)), Pointer(72, Counted(64), Plain(4))]);
pub static RENDER_PASS_CREATION_CONTROL_EXT: Shape = shape(24, &[Chain(8)]);
pub static RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8), Pointer(16, Fixed(1), Plain(4))]);
pub static RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static RENDER_PASS_FRAGMENT_DENSITY_MAP_OFFSET_END_INFO_EXT: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(12))]);
pub static RENDER_PASS_MULTIVIEW_CREATE_INFO: Shape = shape(64, &[Chain(8), Pointer(24, Counted(16), Plain(4)), Pointer(40, Counted(32), Plain(4)), Pointer(56, Counted(48), Plain(4))]);
pub static RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM: Shape = shape(48, &[Chain(8), Pointer(24, Fixed(1), Plain(8)), Pointer(40, Fixed(1), Plain(4))]);
pub static RENDER_PASS_SAMPLE_LOCATIONS_BEGIN_INFO_EXT: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Structure(&ATTACHMENT_SAMPLE_LOCATIONS_EXT)), Pointer(40, Counted(32), Structure(&SUBPASS_SAMPLE_LOCATIONS_EXT))]);
pub static RENDER_PASS_STRIPE_BEGIN_INFO_ARM: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Structure(&RENDER_PASS_STRIPE_INFO_ARM))]);
pub static RENDER_PASS_STRIPE_INFO_ARM: Shape = shape(32, &[Chain(8)]);
pub static RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8), Pointer(16, Fixed(1), Plain(264))]);
pub static RENDER_PASS_TILE_SHADING_CREATE_INFO_QCOM: Shape = shape(32, &[Chain(8)]);
pub static RENDER_PASS_TRANSFORM_BEGIN_INFO_QCOM: Shape = shape(24, &[Chain(8)]);
pub static RESOLVE_IMAGE_INFO2: Shape = shape(56, &[Chain(8), Pointer(48, Counted(44), Structure(&IMAGE_RESOLVE2))]);
pub static RESOLVE_IMAGE_MODE_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static SAMPLER_BLOCK_MATCH_WINDOW_CREATE_INFO_QCOM: Shape = shape(32, &[Chain(8)]);
pub static SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT: Shape = shape(40, &[Chain(8)]);
pub static SAMPLER_CREATE_INFO: Shape = shape(80, &[Chain(8)]);
pub static SAMPLER_CUBIC_WEIGHTS_CREATE_INFO_QCOM: Shape = shape(24, &[Chain(8)]);
pub static SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT: Shape = shape(40, &[Chain(8)]);
pub static SAMPLER_CUSTOM_BORDER_COLOR_INDEX_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static SAMPLER_REDUCTION_MODE_CREATE_INFO: Shape = shape(24, &[Chain(8)]);
pub static SAMPLER_YCBCR_CONVERSION_INFO: Shape = shape(24, &[Chain(8)]);
pub static SAMPLE_LOCATIONS_INFO_EXT: Shape = shape(40, &[Chain(8), Pointer(32, Counted(28), Plain(8))]);
pub static SET_DESCRIPTOR_BUFFER_OFFSETS_INFO_EXT: Shape = shape(56, &[Chain(8), Kept(24, PipelineLayout), Pointer(40, Counted(36), Plain(4)), Pointer(48, Counted(36), Plain(8))]);
pub static SHADER_CREATE_INFO_EXT: Shape = shape(96, &[Chain(8), Pointer(40, Wide(32), Plain(1)), Pointer(48, Text, Plain(1)), Pointer(64, Counted(56), Handle(DescriptorSetLayout)), Pointer(80, Counted(72), Plain(12)), Pointer(88, Fixed(1), Structure(&SPECIALIZATION_INFO))]);
pub static SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Structure(&DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT))]);
pub static SHADER_MODULE_CREATE_INFO: Shape = shape(40, &[Chain(8), Pointer(32, Wide(24), Plain(1))]);
pub static SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT: Shape = shape(24, &[Chain(8)]);
pub static SHADING_RATE_PALETTE_NV: Shape = shape(16, &[Pointer(8, Counted(0), Plain(4))]);
pub static SPECIALIZATION_INFO: Shape = shape(32, &[Pointer(8, Counted(0), Plain(16)), Pointer(24, Wide(16), Plain(1))]);
pub static SUBPASS_BEGIN_INFO: Shape = shape(24, &[Chain(8)]);
pub static SUBPASS_DEPENDENCY2: Shape = shape(48, &[Chain(8)]);
pub static SUBPASS_DESCRIPTION: Shape = shape(72, &[Pointer(16, Counted(8), Plain(8)), Pointer(32, Counted(24), Plain(8)), Pointer(40, Counted(24), Plain(8)), Pointer(48, Fixed(1), Plain(8)), Pointer(64, Counted(56), Plain(4))]);
pub static SUBPASS_DESCRIPTION2: Shape = shape(88, &[Chain(8), Pointer(32, Counted(28), Structure(&ATTACHMENT_REFERENCE2)), Pointer(48, Counted(40), Structure(&ATTACHMENT_REFERENCE2)), Pointer(56, Counted(40), Structure(&ATTACHMENT_REFERENCE2)), Pointer(64, Fixed(1), Structure(&ATTACHMENT_REFERENCE2)), Pointer(80, Counted(72), Plain(4))]);
pub static SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE: Shape = shape(32, &[Chain(8), Pointer(24, Fixed(1), Structure(&ATTACHMENT_REFERENCE2))]);
pub static SUBPASS_END_INFO: Shape = shape(16, &[Chain(8)]);
pub static SUBPASS_SAMPLE_LOCATIONS_EXT: Shape = shape(48, &[Chain(16), Pointer(40, Counted(36), Plain(8))]);
pub static SUBPASS_SHADING_PIPELINE_CREATE_INFO_HUAWEI: Shape = shape(32, &[Chain(8), Kept(16, RenderPass)]);
pub static TENSOR_COPY_ARM: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Plain(8)), Pointer(32, Counted(16), Plain(8)), Pointer(40, Counted(16), Plain(8))]);
pub static TENSOR_DEPENDENCY_INFO_ARM: Shape = shape(32, &[Chain(8), Pointer(24, Fixed(1), Structure(&TENSOR_MEMORY_BARRIER_ARM))]);
pub static TENSOR_MEMORY_BARRIER_ARM: Shape = shape(64, &[Chain(8)]);
pub static TILE_MEMORY_BIND_INFO_QCOM: Shape = shape(24, &[Chain(8)]);
pub static TILE_MEMORY_SIZE_INFO_QCOM: Shape = shape(24, &[Chain(8)]);
pub static VALIDATION_FEATURES_EXT: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Plain(4)), Pointer(40, Counted(32), Plain(4))]);
pub static VERTEX_INPUT_ATTRIBUTE_DESCRIPTION2_EXT: Shape = shape(32, &[Chain(8)]);
pub static VERTEX_INPUT_BINDING_DESCRIPTION2_EXT: Shape = shape(32, &[Chain(8)]);
pub static VIDEO_BEGIN_CODING_INFO_KHR: Shape = shape(56, &[Chain(8), Pointer(48, Counted(40), Structure(&VIDEO_REFERENCE_SLOT_INFO_KHR))]);
pub static VIDEO_CODING_CONTROL_INFO_KHR: Shape = shape(24, &[Chain(8)]);
pub static VIDEO_DECODE_AV1_DPB_SLOT_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_DECODE_AV1_INLINE_SESSION_PARAMETERS_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_DECODE_AV1_PICTURE_INFO_KHR: Shape = shape(80, &[Chain(8), Unknown(16), Pointer(64, Counted(56), Plain(4)), Pointer(72, Counted(56), Plain(4))]);
pub static VIDEO_DECODE_H264_DPB_SLOT_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_DECODE_H264_INLINE_SESSION_PARAMETERS_INFO_KHR: Shape = shape(32, &[Chain(8), Unknown(16), Unknown(24)]);
pub static VIDEO_DECODE_H264_PICTURE_INFO_KHR: Shape = shape(40, &[Chain(8), Unknown(16), Pointer(32, Counted(24), Plain(4))]);
pub static VIDEO_DECODE_H265_DPB_SLOT_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_DECODE_H265_INLINE_SESSION_PARAMETERS_INFO_KHR: Shape = shape(40, &[Chain(8), Unknown(16), Unknown(24), Unknown(32)]);
pub static VIDEO_DECODE_H265_PICTURE_INFO_KHR: Shape = shape(40, &[Chain(8), Unknown(16), Pointer(32, Counted(24), Plain(4))]);
pub static VIDEO_DECODE_INFO_KHR: Shape = shape(120, &[Chain(8), Chain(56), Pointer(96, Fixed(1), Structure(&VIDEO_REFERENCE_SLOT_INFO_KHR)), Pointer(112, Counted(104), Structure(&VIDEO_REFERENCE_SLOT_INFO_KHR))]);
pub static VIDEO_DECODE_VP9_PICTURE_INFO_KHR: Shape = shape(48, &[Chain(8), Unknown(16)]);
pub static VIDEO_ENCODE_AV1_DPB_SLOT_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_ENCODE_AV1_GOP_REMAINING_FRAME_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static VIDEO_ENCODE_AV1_PICTURE_INFO_KHR: Shape = shape(80, &[Chain(8), Unknown(32)]);
pub static VIDEO_ENCODE_AV1_RATE_CONTROL_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static VIDEO_ENCODE_AV1_RATE_CONTROL_LAYER_INFO_KHR: Shape = shape(64, &[Chain(8)]);
pub static VIDEO_ENCODE_H264_DPB_SLOT_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_ENCODE_H264_GOP_REMAINING_FRAME_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static VIDEO_ENCODE_H264_NALU_SLICE_INFO_KHR: Shape = shape(32, &[Chain(8), Unknown(24)]);
pub static VIDEO_ENCODE_H264_PICTURE_INFO_KHR: Shape = shape(48, &[Chain(8), Pointer(24, Counted(16), Structure(&VIDEO_ENCODE_H264_NALU_SLICE_INFO_KHR)), Unknown(32)]);
pub static VIDEO_ENCODE_H264_RATE_CONTROL_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static VIDEO_ENCODE_H264_RATE_CONTROL_LAYER_INFO_KHR: Shape = shape(64, &[Chain(8)]);
pub static VIDEO_ENCODE_H265_DPB_SLOT_INFO_KHR: Shape = shape(24, &[Chain(8), Unknown(16)]);
pub static VIDEO_ENCODE_H265_GOP_REMAINING_FRAME_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static VIDEO_ENCODE_H265_NALU_SLICE_SEGMENT_INFO_KHR: Shape = shape(32, &[Chain(8), Unknown(24)]);
pub static VIDEO_ENCODE_H265_PICTURE_INFO_KHR: Shape = shape(40, &[Chain(8), Pointer(24, Counted(16), Structure(&VIDEO_ENCODE_H265_NALU_SLICE_SEGMENT_INFO_KHR)), Unknown(32)]);
pub static VIDEO_ENCODE_H265_RATE_CONTROL_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static VIDEO_ENCODE_H265_RATE_CONTROL_LAYER_INFO_KHR: Shape = shape(64, &[Chain(8)]);
pub static VIDEO_ENCODE_INFO_KHR: Shape = shape(128, &[Chain(8), Chain(56), Pointer(96, Fixed(1), Structure(&VIDEO_REFERENCE_SLOT_INFO_KHR)), Pointer(112, Counted(104), Structure(&VIDEO_REFERENCE_SLOT_INFO_KHR))]);
pub static VIDEO_ENCODE_INTRA_REFRESH_INFO_KHR: Shape = shape(24, &[Chain(8)]);
pub static VIDEO_ENCODE_QUALITY_LEVEL_INFO_KHR: Shape = shape(24, &[Chain(8)]);
pub static VIDEO_ENCODE_QUANTIZATION_MAP_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static VIDEO_ENCODE_RATE_CONTROL_INFO_KHR: Shape = shape(48, &[Chain(8), Pointer(32, Counted(24), Structure(&VIDEO_ENCODE_RATE_CONTROL_LAYER_INFO_KHR))]);
pub static VIDEO_ENCODE_RATE_CONTROL_LAYER_INFO_KHR: Shape = shape(40, &[Chain(8)]);
pub static VIDEO_END_CODING_INFO_KHR: Shape = shape(24, &[Chain(8)]);
pub static VIDEO_INLINE_QUERY_INFO_KHR: Shape = shape(32, &[Chain(8)]);
pub static VIDEO_PICTURE_RESOURCE_INFO_KHR: Shape = shape(48, &[Chain(8)]);
pub static VIDEO_REFERENCE_INTRA_REFRESH_INFO_KHR: Shape = shape(24, &[Chain(8)]);
pub static VIDEO_REFERENCE_SLOT_INFO_KHR: Shape = shape(32, &[Chain(8), Pointer(24, Fixed(1), Structure(&VIDEO_PICTURE_RESOURCE_INFO_KHR))]);
pub static WRITE_DESCRIPTOR_SET: Shape = shape(64, &[Chain(8), Ignorable(40, Counted(32), Plain(24)), Ignorable(48, Counted(32), Plain(24)), Ignorable(56, Counted(32), Plain(8))]);
pub static WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_NV: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(1))]);
pub static WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
pub static WRITE_DESCRIPTOR_SET_TENSOR_ARM: Shape = shape(32, &[Chain(8), Pointer(24, Counted(16), Plain(8))]);
