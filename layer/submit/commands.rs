//! Finds the commands among a recording's calls, each with its shaders and labels, and describes them to the parent.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use ash::vk::{self, PipelineBindPoint as Point, ShaderStageFlags as Stages};

use super::instance::Instance;
use crate::barriers::ends_a_pass;
use crate::calls::{Call, Name, Task};
use crate::device::Device;
use crate::names::text;
use crate::notices::{Choice, Submission, SubmittedCommand};
use crate::pipelines::Pipeline;
use crate::recording::Recording;

/// The labels that are open on a queue. One may begin in one command buffer, and end in a later one.
#[derive(Default)]
pub struct Labels {
    pub of_queue: Vec<String>,
    of_commands: Vec<String>,
}

/// A pipeline, or shader objects.
#[derive(Default)]
pub struct Shaders {
    pub all: Vec<Arc<Pipeline>>,
    pub are_objects: bool,
}

impl Shaders {
    pub fn any_module(&self, test: impl Fn(&crate::notices::ModuleFacts) -> bool) -> bool {
        self.all.iter().any(|pipeline| pipeline.stages().iter().any(|stage| test(&stage.module.facts)))
    }
}

pub struct Command {
    pub number: u64,
    /// Its place among the calls.
    pub at: usize,
    pub shaders: Rc<Shaders>,
    /// The place of the call that began its render pass.
    pub pass_at: Option<usize>,
    /// What keeps the layer from doing anything just before and after it.
    pub obstacle: Option<&'static str>,
    pub choice: Choice,
}

pub fn point_of(task: Task) -> Point {
    match task {
        Task::Dispatch => Point::COMPUTE,
        Task::TraceRays => Point::RAY_TRACING_KHR,
        _ => Point::GRAPHICS,
    }
}

/// Goes through the recordings of one submission.
pub struct Describer<'a> {
    device: &'a Device,
    labels: &'a mut Labels,
    next_number: u64,
    pub notice: Submission,
    /// These two give places in the notice's lists. Shaders go by their addresses.
    calls: BTreeMap<usize, usize>,
    shaders: BTreeMap<Vec<*const Pipeline>, (usize, Rc<Shaders>)>,
    have_labels_changed: bool,
}

impl<'a> Describer<'a> {
    pub fn new(device: &'a Device, labels: &'a mut Labels, first_command: u64, notice: Submission) -> Self {
        let (calls, shaders) = Default::default();
        Self { device, labels, next_number: first_command, notice, calls, shaders, have_labels_changed: true }
    }

    /// None are found unless `are_wanted` and it is whole, but labels are followed.
    pub unsafe fn commands_of(
        &mut self,
        recording: &Recording,
        calls: &[Call],
        are_wanted: bool,
    ) -> Vec<Command> {
        let (mut commands, mut bound) = (Vec::new(), BTreeMap::<Point, Shaders>::new());
        let mut instance: Option<(usize, Instance)> = None;
        for (at, &call) in calls.iter().enumerate() {
            self.follow_labels(call);
            if !(are_wanted && recording.is_whole) {
                continue;
            }
            follow_shaders(self.device, &mut bound, call);
            instance.take_if(|_| ends_a_pass(call.row.name));
            instance = Instance::begun_by(self.device, call).map(|begun| (at, begun)).or(instance);
            instance.iter_mut().for_each(|(_, instance)| instance.follow(call));
            if call.row.task.runs_shaders() {
                let number = self.next_number + commands.len() as u64;
                let point = match call.row.task {
                    Task::Generated if instance.is_none() => Point::COMPUTE,
                    task => point_of(task),
                };
                let shaders = self.describe(number, call, bound.entry(point).or_default());
                let (pass_at, obstacle) = match &instance {
                    Some((at, instance)) => (Some(*at), instance.obstacle(self.device)),
                    None => {
                        (None, (call.row.task == Task::Draw).then_some("a render pass that cannot be read"))
                    }
                };
                commands.push(Command { number, at, shaders, pass_at, obstacle, choice: Choice::default() });
            }
        }
        self.next_number += recording.commands;
        commands
    }

    unsafe fn follow_labels(&mut self, call: Call) {
        let open = &mut self.labels.of_commands;
        match call.row.name {
            Name::BeginDebugUtilsLabelEXT => {
                open.push(text(call.info::<vk::DebugUtilsLabelEXT>(0).p_label_name))
            }
            Name::DebugMarkerBeginEXT => {
                open.push(text(call.info::<vk::DebugMarkerMarkerInfoEXT>(0).p_marker_name))
            }
            Name::EndDebugUtilsLabelEXT | Name::DebugMarkerEndEXT => drop(open.pop()),
            _ => return,
        }
        self.have_labels_changed = true;
    }

    unsafe fn describe(&mut self, number: u64, call: Call, bound: &Shaders) -> Rc<Shaders> {
        let notice = &mut self.notice;
        if std::mem::take(&mut self.have_labels_changed) {
            let open = self.labels.of_queue.iter().chain(&self.labels.of_commands);
            notice.labels.push(open.filter(|label| !label.is_empty()).cloned().collect());
        }
        let spelling = *self.calls.entry(call.row.index).or_insert_with(|| {
            notice.calls.push(call.row.spelling.to_owned());
            notice.calls.len() - 1
        });
        let (stages, shaders) =
            self.shaders.entry(bound.all.iter().map(Arc::as_ptr).collect()).or_insert_with(|| {
                let names =
                    bound.all.iter().flat_map(|own| own.stages().into_iter().map(|stage| stage.names(own)));
                notice.stages.push(names.collect());
                (notice.stages.len() - 1, Rc::new(Shaders { all: bound.all.clone(), ..*bound }))
            });
        notice.commands.push(SubmittedCommand {
            number,
            call: spelling,
            stages: *stages,
            labels: notice.labels.len() - 1,
            groups: groups_of(call),
            vertices_and_instances: vertices_and_instances_of(call),
        });
        shaders.clone()
    }
}

unsafe fn follow_shaders(device: &Device, bound: &mut BTreeMap<Point, Shaders>, call: Call) {
    match call.row.name {
        Name::BindPipeline => {
            let all = Vec::from_iter(device.pipelines.get(call.get(1)));
            bound.insert(call.get(0), Shaders { all, are_objects: false });
        }
        Name::BindShadersEXT => {
            for (index, &stage) in call.array::<Stages>(0, 1).iter().enumerate() {
                let point = if stage == Stages::COMPUTE { Point::COMPUTE } else { Point::GRAPHICS };
                let Shaders { all, are_objects } = bound.entry(point).or_default();
                all.retain(|other| *are_objects && other.stages()[0].stage != stage);
                all.extend(call.array(0, 2).get(index).and_then(|&handle| device.shaders.get(handle)));
                all.sort_by_key(|shader| shader.stages()[0].stage);
                *are_objects = true;
            }
        }
        _ => {}
    }
}

/// For rays, how many are launched.
pub unsafe fn groups_of(call: Call) -> Option<[u32; 3]> {
    let first = match call.row.name {
        Name::Dispatch
        | Name::DispatchBase
        | Name::DrawMeshTasksEXT
        | Name::TraceRaysKHR
        | Name::TraceRaysNV => call.words.len() - 3,
        Name::DrawMeshTasksNV => return Some([call.get(0), 1, 1]),
        _ => return None,
    };
    Some([0, 1, 2].map(|axis| call.get(first + axis)))
}

/// The vertices of a multiple draw are added up.
unsafe fn vertices_and_instances_of(call: Call) -> Option<[u32; 2]> {
    let calls = crate::capture::draw::direct_calls(call)?;
    Some([
        calls.iter().map(|one| one.count).fold(0, u32::saturating_add),
        calls.first().map_or(0, |one| one.instances),
    ])
}
