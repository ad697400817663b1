//! Faults in what a shader sees.
//!
//! | Fault | What happens |
//! |---|---|
//! | `dead-atomics=TYPE` | A compute shader's atomics only load, if its constants hold an address in memory of that type |
//! | `dead-or-and-max=TYPE` | Likewise, but adding and exchanging work |
//! | `rounded-ranges` | A storage buffer's range is rounded up to 4 bytes, as by RADV |

use std::collections::BTreeMap;
use std::sync::Mutex;

use ash::vk;

use crate::{array, device, has, memory, queue, values};

const HEADER_WORDS: usize = 5;
const ATOMIC_LOAD: u32 = 227;
/// By fault: `OpAtomicExchange`, `IAdd`, `ISub`, `UMax` and `Or`.
const DEAD_OPCODES: [(&str, &[u32]); 2] =
    [("dead-atomics", &[229, 234, 235, 239, 241]), ("dead-or-and-max", &[239, 241])];

static MODULES: Mutex<BTreeMap<vk::ShaderModule, Vec<u32>>> = Mutex::new(BTreeMap::new());
/// The memory type at each buffer's address.
static TYPES_AT: Mutex<BTreeMap<u64, u32>> = Mutex::new(BTreeMap::new());

pub fn has_dead_atomics() -> bool {
    DEAD_OPCODES.iter().any(|(fault, _)| has(fault))
}

pub unsafe extern "system" fn bind_buffer(
    own: vk::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    device(own).bind_buffer_memory(buffer, memory, offset).unwrap();
    let allocations = memory::ALLOCATIONS.lock().unwrap();
    if allocations[&memory].is_addressable {
        let address =
            device(own).get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
        TYPES_AT.lock().unwrap().insert(address, allocations[&memory].type_index);
    }
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn create_module(
    own: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    _: *const vk::AllocationCallbacks,
    created: *mut vk::ShaderModule,
) -> vk::Result {
    *created = device(own).create_shader_module(&*info, None).unwrap();
    MODULES.lock().unwrap().insert(*created, array((*info).p_code, (*info).code_size as u32 / 4).to_vec());
    vk::Result::SUCCESS
}

pub unsafe extern "system" fn create_pipelines(
    own: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Pipeline,
) -> vk::Result {
    let mut infos = array(infos, count).to_vec();
    for vk::ComputePipelineCreateInfo { stage, .. } in &mut infos {
        let Some(constants) = stage.p_specialization_info.as_ref() else { continue };
        // Any other shader has its log's size too.
        if array(constants.p_map_entries, constants.map_entry_count)
            .iter()
            .map(|one| one.constant_id)
            .eq([0, 1])
        {
            queue::expect_a_probe();
        }
        if let Some(dead) = dead_opcodes(constants) {
            let code = with_loads_for(dead, &MODULES.lock().unwrap()[&stage.module]);
            let info = vk::ShaderModuleCreateInfo::default().code(&code);
            stage.module = device(own).create_shader_module(&info, None).unwrap();
        }
    }
    (device(own).fp_v1_0().create_compute_pipelines)(own, cache, count, infos.as_ptr(), allocator, created)
}

unsafe fn dead_opcodes(constants: &vk::SpecializationInfo) -> Option<&'static [u32]> {
    let (bytes, types_at) =
        (array(constants.p_data.cast::<u8>(), constants.data_size as u32), TYPES_AT.lock().unwrap());
    let addresses = bytes.windows(8).step_by(4).map(|pair| u64::from_le_bytes(pair.try_into().unwrap()));
    let types = Vec::from_iter(addresses.filter_map(|address| Some(types_at.get(&address)?.to_string())));
    let applies = |(fault, _): &(&str, &[u32])| values(fault).iter().any(|dead| types.contains(dead));
    DEAD_OPCODES.into_iter().find(applies).map(|(_, opcodes)| opcodes)
}

/// Each of these instructions has the operands of a load, and then a value.
fn with_loads_for(opcodes: &[u32], code: &[u32]) -> Vec<u32> {
    let (mut patched, mut rest) = (code[..HEADER_WORDS].to_vec(), &code[HEADER_WORDS..]);
    while let Some(&first) = rest.first() {
        let instruction = rest.split_off(..first as usize >> 16).unwrap();
        match instruction {
            [_, operands @ .., _] if opcodes.contains(&(first & 0xffff)) => {
                patched.push((operands.len() as u32 + 1) << 16 | ATOMIC_LOAD);
                patched.extend(operands);
            }
            _ => patched.extend(instruction),
        }
    }
    patched
}

pub unsafe extern "system" fn update_descriptors(
    own: vk::Device,
    count: u32,
    writes: *const vk::WriteDescriptorSet,
    copy_count: u32,
    copies: *const vk::CopyDescriptorSet,
) {
    for mut write in array(writes, count).iter().copied() {
        let mut buffers = Vec::new();
        if write.descriptor_type == vk::DescriptorType::STORAGE_BUFFER {
            let rounded = |one: &vk::DescriptorBufferInfo| one.range(one.range.next_multiple_of(4));
            buffers.extend(array(write.p_buffer_info, write.descriptor_count).iter().map(rounded));
            write.p_buffer_info = buffers.as_ptr();
        }
        device(own).update_descriptor_sets(&[write], &[]);
    }
    device(own).update_descriptor_sets(&[], array(copies, copy_count));
}
