//! `VK_KHR_device_fault`, through which a program reads the message of the abort that lost its device.

use std::time::Duration;

use ash::vk;

use crate::device::{DEVICES, Device};
use crate::newer::{self, AbortMessageInfo, FaultDebugInfo, FaultInfo};
use crate::{Hook, chain, guarded, lock, loss};

const DESCRIPTION: &[u8] = b"a shader aborted\0";

pub fn hook(name: &[u8]) -> Option<Hook> {
    Some(match name {
        b"vkGetDeviceFaultReportsKHR" => reports as _,
        b"vkGetDeviceFaultDebugInfoKHR" => debug_info as _,
        _ => return None,
    })
}

unsafe extern "system" fn debug_info(handle: vk::Device, info: *mut FaultDebugInfo) -> vk::Result {
    guarded(|| {
        let device = DEVICES.of(handle);
        let below = device.command::<newer::GetFaultDebugInfo>(c"vkGetDeviceFaultDebugInfoKHR");
        if let (false, Some(below)) = (loss::is_lost(&device), below) {
            return below(handle, info);
        }
        (*info).vendor_binary_size = 0;
        let Some(asked) = chain::find::<AbortMessageInfo>((*info).p_next) else { return vk::Result::SUCCESS };
        let (asked, message) = (&mut *asked, device.loss.message.get().map_or(&[][..], Vec::as_slice));
        if asked.data.is_null() {
            asked.size = message.len() as u64;
            return vk::Result::SUCCESS;
        }
        asked.size = asked.size.min(message.len() as u64);
        asked.data.copy_from_nonoverlapping(message.as_ptr(), asked.size as usize);
        if asked.size < message.len() as u64 { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
    })
}

unsafe extern "system" fn reports(
    handle: vk::Device,
    timeout: u64,
    count: *mut u32,
    infos: *mut FaultInfo,
) -> vk::Result {
    guarded(|| {
        let (device, room) = (DEVICES.of(handle), if infos.is_null() { 0 } else { *count });
        let below = device.command::<newer::GetFaultReports>(c"vkGetDeviceFaultReportsKHR");
        let wait_below = |timeout: u64| match below {
            Some(below) => {
                *count = room;
                below(handle, timeout, count, infos)
            }
            None => {
                std::thread::sleep(Duration::from_nanos(timeout));
                *count = 0;
                vk::Result::TIMEOUT
            }
        };
        let result = if loss::is_lost(&device) {
            vk::Result::TIMEOUT
        } else {
            loss::wait(&device, timeout, wait_below)
        };
        if result == vk::Result::TIMEOUT && loss::is_lost(&device) {
            report_loss(&device, room, count, infos)
        } else {
            result
        }
    })
}

/// There is one report, which is handed out once. None follows a loss, so none is waited for.
unsafe fn report_loss(device: &Device, room: u32, count: *mut u32, infos: *mut FaultInfo) -> vk::Result {
    let mut is_reported = lock(&device.loss.is_reported);
    *count = (!*is_reported).into();
    if *is_reported {
        return vk::Result::TIMEOUT;
    }
    let Some(info) = infos.as_mut() else { return vk::Result::SUCCESS };
    if room == 0 {
        *count = 0;
        return vk::Result::INCOMPLETE;
    }
    *is_reported = true;
    (info.flags, info.group_id) = (newer::DEVICE_LOST, 0);
    (info.fault_address, info.instruction_address, info.vendor) = Default::default();
    info.description.as_mut_ptr().copy_from_nonoverlapping(DESCRIPTION.as_ptr().cast(), DESCRIPTION.len());
    vk::Result::SUCCESS
}
