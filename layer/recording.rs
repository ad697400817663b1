//! Follows what a program records in each command buffer.
//!
//! Commands are always counted, and labels kept. Every call is kept where a command's number may be needed: it has
//! none until it is submitted, and may have another each time.

use std::cell::{RefCell, UnsafeCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ash::vk::{self, CommandBuffer};

use crate::barriers::Pass;
use crate::calls::shape::Copies;
use crate::calls::table::ROWS;
use crate::calls::{Call, Name, Row, word};
use crate::device::{DEVICES, Device};
use crate::objects::Objects;
use crate::pushes::Pushes;
use crate::{Allocator, Hook, array, command_word, guard, guarded, noting};

#[derive(Default)]
pub struct CommandBuffers {
    buffers: Objects<CommandBuffer, Recorder>,
    pools: Objects<vk::CommandPool, Pool>,
    commands_since_a_module: AtomicU64,
}

/// A program that makes its shaders as it goes may make the first that needs its command halfway through a
/// recording. So calls are kept for so many commands after each module, which costs less than compiling it did.
const COMMANDS_KEPT_AFTER_A_MODULE: u64 = 2000;

struct Pool {
    family: u32,
    is_protected: bool,
    buffers: Objects<CommandBuffer, Recorder>,
}

struct Recorder {
    handle: CommandBuffer,
    family: u32,
    is_protected: bool,
    is_freed: AtomicBool,
    /// Vulkan has the program keep all other calls off a command buffer while one records or resets it.
    state: UnsafeCell<State>,
}

// SAFETY: see `state`.
unsafe impl Sync for Recorder {}

#[derive(Default)]
struct State {
    open: Recording,
    ended: Option<Arc<Recording>>,
}

/// A command buffer's calls, from its beginning to its end.
#[derive(Default)]
pub struct Recording {
    pub family: u32,
    /// With those of its secondaries.
    pub commands: u64,
    /// Whether it has every call, and not only labels.
    pub is_whole: bool,
    pub has_labels: bool,
    /// What keeps it from being recorded again.
    pub obstacle: Option<&'static str>,
    entries: Vec<Entry>,
    words: Vec<u64>,
    copies: Copies,
    pass: Pass,
    pushes: Pushes,
}

enum Entry {
    /// With the place and the number of its words.
    Call(&'static Row, usize, usize),
    Secondary(Arc<Recording>),
}

impl Recording {
    /// In order, with those of secondaries in their place.
    pub fn calls(&self) -> Vec<Call<'_>> {
        let mut calls = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            match entry {
                &Entry::Call(row, start, count) => {
                    calls.push(Call { row, words: &self.words[start..][..count] })
                }
                Entry::Secondary(secondary) => calls.extend(secondary.calls()),
            }
        }
        calls
    }

    unsafe fn keep(&mut self, device: &Device, call: Call) {
        let start = self.words.len();
        self.words.extend_from_slice(call.words);
        let words = &mut self.words[start..];
        let is_copied = self.copies.of_arguments(device, words, call.row.pointers);
        // It names another command buffer, whose state a copy would not have.
        if !is_copied || call.row.name == Name::PreprocessGeneratedCommandsEXT {
            self.obstacle = Some(call.row.spelling);
        }
        // What could not be copied must not be read. A command is still counted.
        if is_copied || call.row.task.runs_shaders() {
            inline_contents(call.row, words);
            self.entries.push(Entry::Call(call.row, start, call.words.len()));
        }
    }

    fn execute(&mut self, secondary: Arc<Recording>) {
        self.commands += secondary.commands;
        self.is_whole &= secondary.is_whole;
        self.has_labels |= secondary.has_labels;
        self.obstacle = self.obstacle.or(secondary.obstacle);
        self.pass.follow_secondary(secondary.pass);
        self.entries.push(Entry::Secondary(secondary));
    }
}

/// Where calls are recorded again, those of secondaries stand in their primary.
unsafe fn inline_contents(row: &'static Row, words: &mut [u64]) {
    let inline = vk::SubpassContents::INLINE;
    let subpass = |place: usize| Call { row, words }.get::<*mut vk::SubpassBeginInfo>(place);
    match row.name {
        Name::BeginRenderPass2 => (*subpass(1)).contents = inline,
        Name::NextSubpass2 => (*subpass(0)).contents = inline,
        Name::BeginRenderPass => words[1] = word(inline),
        Name::NextSubpass => words[0] = word(inline),
        Name::BeginRendering => {
            let secondary = vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS;
            let info: *mut vk::RenderingInfo = Call { row, words }.get(0);
            (*info).flags &= !(secondary | vk::RenderingFlags::CONTENTS_INLINE_EXT);
        }
        _ => {}
    }
}

impl CommandBuffers {
    pub fn note_a_module(&self) {
        self.commands_since_a_module.store(0, Ordering::Relaxed);
    }

    fn may_make_modules(&self) -> bool {
        self.commands_since_a_module.load(Ordering::Relaxed) < COMMANDS_KEPT_AFTER_A_MODULE
    }

    /// For one that is being submitted or executed.
    pub unsafe fn recording_of(&self, handle: CommandBuffer) -> Option<Arc<Recording>> {
        (*self.buffers.get(handle)?.state.get()).ended.clone()
    }

    /// For a device that is about to be destroyed.
    pub unsafe fn free_all(&self) {
        self.buffers.take_all().iter().for_each(|recorder| recorder.free());
    }
}

impl Recorder {
    unsafe fn reset(&self) {
        *self.state.get() = State::default();
    }

    unsafe fn free(&self) {
        self.is_freed.store(true, Ordering::Relaxed);
        self.reset();
    }
}

/// A device lives for as long as one of its recorders is not freed.
type Found = (*const Device, Arc<Recorder>);

thread_local! {
    /// Most calls are for the same command buffer as the last, and so need no lock. It has no destructor, which
    /// would run after the layer is unloaded.
    static LAST: RefCell<std::mem::ManuallyDrop<Option<Found>>> =
        const { RefCell::new(std::mem::ManuallyDrop::new(None)) };
}

/// The hook of every `vkCmd` function.
#[inline(never)]
pub unsafe fn record(commands: CommandBuffer, index: usize, words: &[u64]) {
    guard((), || {
        let call = Call { row: &ROWS[index], words };
        LAST.with_borrow_mut(|last| {
            let is_it = |(_, own): &(_, Arc<Recorder>)| {
                own.handle == commands && !own.is_freed.load(Ordering::Relaxed)
            };
            if !last.as_ref().is_some_and(is_it) {
                let device = DEVICES.of(commands);
                let Some(recorder) = device.command_buffers.buffers.get(commands) else {
                    return call.pass_down(&device, commands);
                };
                **last = Some((Arc::as_ptr(&device), recorder));
            }
            let Some((device, recorder)) = &**last else { return };
            take(&**device, commands, &mut (*recorder.state.get()).open, call);
        });
    });
}

#[inline]
unsafe fn take(device: &Device, commands: CommandBuffer, recording: &mut Recording, call: Call) {
    recording.commands += u64::from(call.row.task.runs_shaders());
    match call.row.name {
        Name::ExecuteCommands => {
            let secondaries =
                call.array(0, 1).iter().filter_map(|&one| device.command_buffers.recording_of(one));
            secondaries.for_each(|secondary| recording.execute(secondary));
        }
        Name::BeginDebugUtilsLabelEXT
        | Name::EndDebugUtilsLabelEXT
        | Name::DebugMarkerBeginEXT
        | Name::DebugMarkerEndEXT => {
            recording.has_labels = true;
            recording.keep(device, call);
        }
        _ if recording.is_whole => recording.keep(device, call),
        _ => {}
    }
    recording.pass.before(device, commands, call);
    recording.pushes.pass_down(device, commands, call);
}

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkCreateCommandPool" => create_pool as _,
        b"vkResetCommandPool" => reset_pool as _,
        b"vkDestroyCommandPool" => destroy_pool as _,
        b"vkAllocateCommandBuffers" => allocate as _,
        b"vkFreeCommandBuffers" => free as _,
        b"vkBeginCommandBuffer" => begin as _,
        b"vkEndCommandBuffer" => end as _,
        _ => return None,
    })
}

unsafe extern "system" fn create_pool(
    handle: vk::Device,
    info: *const vk::CommandPoolCreateInfo,
    allocator: Allocator,
    created: *mut vk::CommandPool,
) -> vk::Result {
    let create =
        |device: &Device| (device.below.fp_v1_0().create_command_pool)(handle, info, allocator, created);
    noting(handle, create, |device| {
        let is_protected = (*info).flags.contains(vk::CommandPoolCreateFlags::PROTECTED);
        let pool = Pool { family: (*info).queue_family_index, is_protected, buffers: Objects::default() };
        device.command_buffers.pools.insert(*created, pool);
    })
}

unsafe extern "system" fn reset_pool(
    handle: vk::Device,
    pool: vk::CommandPool,
    flags: vk::CommandPoolResetFlags,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        device
            .command_buffers
            .pools
            .get(pool)
            .iter()
            .flat_map(|pool| pool.buffers.all())
            .for_each(|one| one.reset());
        (device.below.fp_v1_0().reset_command_pool)(handle, pool, flags)
    })
}

unsafe extern "system" fn destroy_pool(handle: vk::Device, pool: vk::CommandPool, allocator: Allocator) {
    guard((), || {
        let device = DEVICES.of(handle);
        for recorder in
            device.command_buffers.pools.remove(pool).iter().flat_map(|pool| pool.buffers.take_all())
        {
            device.command_buffers.buffers.remove(recorder.handle);
            recorder.free();
        }
        (device.below.fp_v1_0().destroy_command_pool)(handle, pool, allocator);
    })
}

unsafe extern "system" fn allocate(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo,
    created: *mut CommandBuffer,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let result = (device.below.fp_v1_0().allocate_command_buffers)(handle, info, created);
        let pool = device.command_buffers.pools.get((*info).command_pool);
        let Some(pool) = pool.filter(|_| result == vk::Result::SUCCESS) else { return result };
        for &handle in array(created, (*info).command_buffer_count) {
            let (family, is_protected, (is_freed, state)) =
                (pool.family, pool.is_protected, Default::default());
            let recorder = Arc::new(Recorder { handle, family, is_protected, is_freed, state });
            pool.buffers.insert(handle, recorder.clone());
            device.command_buffers.buffers.insert(handle, recorder);
        }
        result
    })
}

unsafe extern "system" fn free(
    handle: vk::Device,
    pool: vk::CommandPool,
    count: u32,
    all: *const CommandBuffer,
) {
    guard((), || {
        let device = DEVICES.of(handle);
        let own = device.command_buffers.pools.get(pool);
        for recorder in array(all, count).iter().filter_map(|&one| device.command_buffers.buffers.remove(one))
        {
            own.iter().for_each(|own| drop(own.buffers.remove(recorder.handle)));
            recorder.free();
        }
        (device.below.fp_v1_0().free_command_buffers)(handle, pool, count, all);
    })
}

unsafe extern "system" fn begin(
    commands: CommandBuffer,
    info: *const vk::CommandBufferBeginInfo,
) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(commands);
        let result = (device.below.fp_v1_0().begin_command_buffer)(commands, info);
        let Some(recorder) = device.command_buffers.buffers.get(commands) else { return result };
        let inherits = (*info).flags.contains(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE);
        let open = Recording {
            family: recorder.family,
            is_whole: device.follows_commands() || device.command_buffers.may_make_modules(),
            obstacle: recorder.is_protected.then_some("protected memory"),
            pass: if inherits { Pass::Inherited } else { Pass::None },
            ..Recording::default()
        };
        if result == vk::Result::SUCCESS {
            command_word::push_unknown(&device, commands, recorder.family);
        }
        *recorder.state.get() = State { open, ended: None };
        result
    })
}

unsafe extern "system" fn end(commands: CommandBuffer) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(commands);
        if let Some(recorder) = device.command_buffers.buffers.get(commands) {
            let State { open, ended } = &mut *recorder.state.get();
            open.pass.before_the_end(&device, commands);
            device.command_buffers.commands_since_a_module.fetch_add(open.commands, Ordering::Relaxed);
            *ended = Some(Arc::new(std::mem::take(open)));
        }
        (device.below.fp_v1_0().end_command_buffer)(commands)
    })
}
