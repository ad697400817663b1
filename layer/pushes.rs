//! Keeps each bind point's push constants apart, although they now have one range for all stages.
//!
//! Where a push for one point has overwritten those of another, that point's are pushed again before its next command.

use ash::vk::{self, CommandBuffer, PipelineBindPoint as Point, ShaderStageFlags as Stages};

use crate::array;
use crate::calls::{Call, Name, address_of, word};
use crate::device::Device;
use crate::submit::commands::point_of;

const GRAPHICS: Stages =
    Stages::from_raw(Stages::ALL_GRAPHICS.as_raw() | Stages::TASK_EXT.as_raw() | Stages::MESH_EXT.as_raw());
const RAYS: Stages = Stages::from_raw(Stages::ALL.as_raw() & !GRAPHICS.as_raw() & !Stages::COMPUTE.as_raw());
const POINTS: [(Point, Stages); 3] =
    [(Point::GRAPHICS, GRAPHICS), (Point::COMPUTE, Stages::COMPUTE), (Point::RAY_TRACING_KHR, RAYS)];

/// Of one command buffer, in the order of `POINTS`.
#[derive(Default)]
pub struct Pushes([Pushed; 3]);

#[derive(Default)]
struct Pushed {
    /// As far as any have been pushed.
    bytes: Vec<u8>,
    is_overwritten: bool,
}

fn place_of(point: Point) -> usize {
    POINTS.iter().position(|&(own, _)| own == point).unwrap_or(0)
}

impl Pushes {
    pub fn of(&self, point: Point) -> &[u8] {
        &self.0[place_of(point)].bytes
    }

    /// As [`Call::pass_down`].
    #[inline]
    pub unsafe fn pass_down(&mut self, device: &Device, commands: CommandBuffer, call: Call) {
        let widen = |stages: Stages| if device.command_word.is_some() { Stages::ALL } else { stages };
        match (call.row.name, call.words) {
            (Name::PushConstants, &[layout, _, offset, size, values]) => {
                self.follow(call.get(1), call.get(2), call.array(3, 4));
                let words = [layout, word(widen(call.get(1))), offset, size, values];
                Call { words: &words, ..call }.pass_down(device, commands)
            }
            (Name::PushConstants2, _) => {
                let info: &vk::PushConstantsInfoKHR = call.info(0);
                self.follow(info.stage_flags, info.offset, array(info.p_values.cast(), info.size));
                let info = info.stage_flags(widen(info.stage_flags));
                Call { words: &[address_of(&info)], ..call }.pass_down(device, commands)
            }
            _ => {
                if call.row.task.runs_shaders() {
                    self.restore(device, commands, point_of(call.row.task));
                }
                call.pass_down(device, commands)
            }
        }
    }

    fn follow(&mut self, stages: Stages, offset: u32, bytes: &[u8]) {
        let range = offset as usize..offset as usize + bytes.len();
        for (own, (_, its_stages)) in self.0.iter_mut().zip(POINTS) {
            if stages.intersects(its_stages) {
                own.bytes.resize(own.bytes.len().max(range.end), 0);
                own.bytes[range.clone()].copy_from_slice(bytes);
            } else {
                own.is_overwritten |= own.bytes.len() > range.start;
            }
        }
    }

    /// For a push of the layer's own.
    pub fn note_overwritten(&mut self, offset: u32) {
        self.0.iter_mut().for_each(|own| own.is_overwritten |= own.bytes.len() > offset as usize);
    }

    /// Before a command of this point.
    pub unsafe fn restore(&mut self, device: &Device, commands: CommandBuffer, point: Point) {
        let place = place_of(point);
        if let Some(word) = device.command_word.as_ref().filter(|_| self.0[place].is_overwritten) {
            word.push(&device.below, commands, 0, &self.0[place].bytes);
            self.note_overwritten(0);
            self.0[place].is_overwritten = false;
        }
    }
}
