//! A pipeline's *twin* has lowered modules where it has the program's own. It is made for the first chosen command
//! that runs it, so a pipeline that is never chosen is compiled only once.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle, PipelineCreateFlags as Flags};

use super::{CreateInfo, Pipeline, Stage};
use crate::calls::shape::Copies;
use crate::calls::table;
use crate::device::Device;
use crate::notices::StageNames;
use crate::{chain, lock, modules, wire};

/// These concern only the call that made the original.
const OF_THE_FIRST_CALL: Flags = Flags::from_raw(
    Flags::DERIVATIVE.as_raw()
        | Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED.as_raw()
        | Flags::EARLY_RETURN_ON_FAILURE.as_raw(),
);

type Made = Result<Option<Arc<Twin>>, String>;

/// By the stages that were asked for.
#[derive(Default)]
pub struct Twins(Mutex<BTreeMap<u32, Made>>);

pub struct Twin {
    pub handle: u64,
    pub asks_for_command: bool,
    pub fills_push_constants: bool,
    destroy: unsafe extern "system" fn(vk::Device, u64, *const c_void),
    device: vk::Device,
}

impl Drop for Twin {
    fn drop(&mut self) {
        // SAFETY: submissions hold it until they have finished, and it is dropped before its device is destroyed.
        unsafe { (self.destroy)(self.device, self.handle, std::ptr::null()) };
    }
}

impl Pipeline {
    /// None if the parent changes none of those stages.
    pub unsafe fn twin(&self, device: &Device, stages: u32) -> Made {
        self.twin_within(device, stages, self)
    }

    /// `whole` is the pipeline that is bound, of which this may be a library.
    unsafe fn twin_within(&self, device: &Device, stages: u32, whole: &Pipeline) -> Made {
        let own = self.stages().iter().fold(0, |all, stage| all | stage.stage.as_raw());
        let make = || Maker { device, stages, whole }.make(self);
        if own & stages == 0 {
            Ok(None)
        } else {
            lock(&self.twins.0).entry(own & stages).or_insert_with(make).clone()
        }
    }
}

struct Maker<'a> {
    device: &'a Device,
    stages: u32,
    whole: &'a Pipeline,
}

impl Maker<'_> {
    unsafe fn make(&self, original: &Pipeline) -> Made {
        let device = self.device;
        let answers = Vec::from_iter(original.stages.iter().map(|stage| self.ask(stage)));
        let libraries = original.libraries.iter().map(|one| one.twin_within(device, self.stages, self.whole));
        let libraries = libraries.collect::<Result<Vec<_>, _>>()?;
        if answers.iter().all(|answer| answer.lowered.is_none()) && libraries.iter().all(Option::is_none) {
            return Ok(None);
        }
        let asks_for_command = answers.iter().any(|answer| answer.facts.asks_for_command)
            || libraries.iter().flatten().any(|twin| twin.asks_for_command);
        let fills_push_constants = answers.iter().any(|answer| answer.facts.fills_push_constants)
            || libraries.iter().flatten().any(|twin| twin.fills_push_constants);

        let code_of = |(stage, answer): (&Stage, modules::Answer)| {
            answer
                .lowered
                .or(stage.module.lowered.clone())
                .unwrap_or_else(|| wire::words_of(&stage.module.original))
        };
        let codes = Vec::from_iter(original.stages.iter().zip(answers).map(code_of));
        let handle_of = |(twin, library): (&Option<Arc<Twin>>, &Arc<Pipeline>)| {
            vk::Pipeline::from_raw(twin.as_ref().map_or(library.handle, |twin| twin.handle))
        };
        let linked = Vec::from_iter(libraries.iter().zip(&original.libraries).map(handle_of));
        let info = original.recipe.as_ref().ok_or("its pipeline cannot be made a second time")?.info;
        let handle = self.create(info, &codes, &linked).map_err(|failure| {
            format!("the driver refused its lowered pipeline (VkResult {})", failure.as_raw())
        })?;
        let destroyer =
            if let CreateInfo::Object(_) = info { c"vkDestroyShaderEXT" } else { c"vkDestroyPipeline" };
        let (destroy, device) = (device.hooked(destroyer), device.below.handle());
        Ok(Some(Arc::new(Twin { handle, asks_for_command, fills_push_constants, destroy, device })))
    }

    fn ask(&self, stage: &Stage) -> modules::Answer {
        if stage.stage.as_raw() & self.stages == 0 {
            return modules::Answer::default();
        }
        let names: StageNames = stage.names(self.whole);
        modules::ask(self.device, &stage.module.original, Some(names))
    }

    unsafe fn create(
        &self,
        info: CreateInfo,
        codes: &[Vec<u32>],
        linked: &[vk::Pipeline],
    ) -> Result<u64, vk::Result> {
        let (device, mut copies, mut modules) = (self.device, Copies::default(), Vec::new());
        let (cache, uncopied) = (vk::PipelineCache::null(), vk::Result::ERROR_UNKNOWN);
        let only = |made: Result<Vec<vk::Pipeline>, (_, vk::Result)>| {
            made.map(|all| all[0].as_raw()).map_err(|one| one.1)
        };
        let mut create = || match info {
            CreateInfo::Compute(info) => {
                let info =
                    &mut *copies.of(device, &*info, &table::COMPUTE_PIPELINE_CREATE_INFO).ok_or(uncopied)?;
                forget_the_first_call(&mut info.flags, info.p_next);
                self.give_code(&mut info.stage, &codes[0], &mut modules)?;
                only(device.below.create_compute_pipelines(cache, &[*info], None))
            }
            CreateInfo::Graphics(info) => {
                let info =
                    &mut *copies.of(device, &*info, &table::GRAPHICS_PIPELINE_CREATE_INFO).ok_or(uncopied)?;
                forget_the_first_call(&mut info.flags, info.p_next);
                for (index, code) in codes.iter().enumerate().take(info.stage_count as usize) {
                    self.give_code(&mut *info.p_stages.add(index).cast_mut(), code, &mut modules)?;
                }
                if let Some(links) = chain::find::<vk::PipelineLibraryCreateInfoKHR>(info.p_next) {
                    ((*links).p_libraries, (*links).library_count) = (linked.as_ptr(), linked.len() as u32);
                }
                only(device.below.create_graphics_pipelines(cache, &[*info], None))
            }
            CreateInfo::Object(info) => {
                let (p_code, code_size) = (codes[0].as_ptr().cast(), size_of_val(&codes[0][..]));
                let (info, mut made) =
                    (vk::ShaderCreateInfoEXT { p_code, code_size, ..*info }, vk::ShaderEXT::null());
                let create: vk::PFN_vkCreateShadersEXT = device.hooked(c"vkCreateShadersEXT");
                create(device.below.handle(), 1, &info, std::ptr::null(), &mut made)
                    .result()
                    .map(|()| made.as_raw())
            }
        };
        let made = create();
        modules.into_iter().for_each(|module| device.below.destroy_shader_module(module, None));
        made
    }

    /// `modules` gains the one that is made, if the stage's was not inline.
    unsafe fn give_code(
        &self,
        stage: &mut vk::PipelineShaderStageCreateInfo,
        code: &[u32],
        modules: &mut Vec<vk::ShaderModule>,
    ) -> Result<(), vk::Result> {
        match chain::find::<vk::ShaderModuleCreateInfo>(stage.p_next).filter(|_| stage.module.is_null()) {
            Some(inline) => ((*inline).p_code, (*inline).code_size) = (code.as_ptr(), size_of_val(code)),
            None => {
                let info = vk::ShaderModuleCreateInfo::default().code(code);
                stage.module = self.device.below.create_shader_module(&info, None)?;
                modules.push(stage.module);
            }
        }
        Ok(())
    }
}

unsafe fn forget_the_first_call(flags: &mut Flags, chain: *const c_void) {
    *flags &= !OF_THE_FIRST_CALL;
    if let Some(newer) = chain::find::<vk::PipelineCreateFlags2CreateInfoKHR>(chain) {
        (*newer).flags &= !vk::PipelineCreateFlags2KHR::from_raw(OF_THE_FIRST_CALL.as_raw().into());
    }
}
