//! An ordinary Vulkan program for `vkprintf exec` to run. It uses nothing of vkprintf.
//!
//! Its arguments are steps, each `NAME` or `NAME=A,B,…`. The first step that needs a device opens one.
//! A shader is a file of SPIR-V, whose stage is the extension before `.spv`. Each has a storage buffer
//! at set 0, binding 0, and a `uint` as its push constant.

#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line calls Vulkan, as the validation layer checks")]

mod bindings;
mod compute;
mod descriptors;
mod draw;
mod gpu;
mod images;
mod rays;
mod recordings;
mod scene;
mod screen;
mod shaders;

use std::os::unix::process::CommandExt;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;

use gpu::{Gpu, Wishes};

#[derive(Clone, Default)]
struct Script {
    wishes: Wishes,
    /// The last is the one in use.
    devices: Vec<Arc<Gpu>>,
    value: u32,
    files: descriptors::Files,
}

fn main() {
    let steps: Vec<String> = std::env::args().skip(1).collect();
    // SAFETY: each step makes valid calls, and waits for its work before that is destroyed.
    unsafe { Script::default().run(&steps) }
}

impl Script {
    /// A step that fails says so, and the next one is tried.
    unsafe fn run(mut self, steps: &[String]) {
        for (place, step) in steps.iter().enumerate() {
            let (name, list) = step.split_once('=').unwrap_or((step, ""));
            let values: Vec<&str> = list.split(',').collect();
            if name == "threads" {
                return self.run_on_threads(number(&values, 0), &steps[place + 1..]);
            }
            if name == "behead" {
                self.run_without_main_thread(steps[place + 1..].to_vec());
            }
            if name == "exec" {
                let mut own = std::process::Command::new("/proc/self/exe");
                panic!("{}", own.args(&steps[place + 1..]).exec());
            }
            if let Err(failure) = self.step(name, &values) {
                println!("{name}: {failure:?}");
            }
        }
    }

    /// Each thread has its number as the value, and shares the devices that are open.
    unsafe fn run_on_threads(self, count: u32, steps: &[String]) {
        std::thread::scope(|scope| {
            for value in 0..count {
                let own = Self { value, ..self.clone() };
                scope.spawn(move || own.run(steps));
            }
        });
    }

    /// As a C program whose `main` ends with `pthread_exit`.
    unsafe fn run_without_main_thread(self, steps: Vec<String>) -> ! {
        std::thread::spawn(move || self.run(&steps));
        libc::syscall(libc::SYS_exit, 0);
        unreachable!("the thread has ended")
    }

    unsafe fn step(&mut self, name: &str, values: &[&str]) -> VkResult<()> {
        let (first, value, nth) = (values[0], self.value, |place: usize| number(values, place));
        match name {
            "minor" => self.wishes.minor = nth(0),
            "way" => self.wishes.way = shaders::Way::named(first),
            "with" => self.wishes.extras.extend(values.iter().map(|&extra| extra.to_owned())),
            "bytes" => self.wishes.buffer_bytes = nth(0).into(),
            "value" => self.value = nth(0),
            "open" => self.open()?,
            "close" => drop(self.devices.pop()),
            "swap" => self.devices.reverse(),
            "has" => println!("{}", self.gpu()?.has(first)),
            "compute" => compute::once(self.gpu()?, first, nth(1), value)?,
            "start" => compute::start(self.gpu()?, first, nth(1), value)?,
            "twice" => compute::twice(self.gpu()?, first, nth(1), value)?,
            "late" => compute::before_its_signal(self.gpu()?, first, value)?,
            "ahead" => compute::ahead_of_a_signal(self.gpu()?, first, value)?,
            "gate" => compute::close_a_gate(self.gpu()?)?,
            "stream" => compute::stream(self.gpu()?, first, nth(1), nth(2), nth(3))?,
            "chain" => recordings::chain(self.gpu()?, first, nth(1), nth(2), nth(3))?,
            "lazy" => recordings::lazily(self.gpu()?, first)?,
            "apart" => recordings::with_pushes_apart(self.gpu()?, first, value)?,
            "destroying" => recordings::destroying_a_buffer(self.gpu()?, first)?,
            "again" => recordings::again(self.gpu()?, first)?,
            "nested" => recordings::nested(self.gpu()?, first)?,
            "indirect" => recordings::indirect(self.gpu()?, first, nth(1), value)?,
            "base" => recordings::with_a_base(self.gpu()?, first)?,
            "labelled" => recordings::labelled(self.gpu()?, first)?,
            "bindings" => println!("{:?}", bindings::dispatch(self.gpu()?, first, values[1])?),
            "scene" => {
                let plan = scene::Plan {
                    shaders: &values[..2],
                    traits: values[2],
                    frames: nth(3),
                    draws_in_each: nth(4),
                };
                println!("{:?}", scene::draw(self.gpu()?, &plan)?);
            }
            "draw" => draw::triangle(self.gpu()?, values, value)?,
            "rays" => rays::trace(self.gpu()?, values, value)?,
            "show" => println!("{:?}", self.gpu()?.words(nth(0))),
            "until" => self.gpu()?.wait_for_word(nth(0)),
            "say" => println!("{first}"),
            "pause" => drop(std::io::stdin().read_line(&mut String::new())),
            "exit" => std::process::exit(nth(0).cast_signed()),
            "unset" => std::env::remove_var(first),
            "extensions" => {
                let loader = ash::Entry::load().expect("there is a Vulkan loader");
                loader.enumerate_instance_extension_properties(None)?;
                // The drivers stay loaded.
                std::mem::forget(loader);
            }
            "instance" => {
                let loader = ash::Entry::load().expect("there is a Vulkan loader");
                loader.create_instance(&Default::default(), None)?;
                std::mem::forget(loader);
            }
            "sleep" => std::thread::sleep(std::time::Duration::from_millis(nth(0).into())),
            "reopen" => self.files = descriptors::Files::in_place_of_sockets(first),
            "append" => self.files.append(first),
            "fork" => fork_an_idle_child(),
            "raise" => _ = libc::raise(nth(0).cast_signed()),
            _ => panic!("there is no step `{name}`"),
        }
        Ok(())
    }

    unsafe fn open(&mut self) -> Result<(), vk::Result> {
        self.devices.push(Arc::new(Gpu::open(&self.wishes)?));
        Ok(())
    }

    unsafe fn gpu(&mut self) -> VkResult<&Gpu> {
        if self.devices.is_empty() {
            self.open()?;
        }
        Ok(&self.devices[self.devices.len() - 1])
    }
}

/// It lives until its input ends.
unsafe fn fork_an_idle_child() {
    if libc::fork() == 0 {
        libc::read(libc::STDIN_FILENO, [0_u8].as_mut_ptr().cast(), 1);
        libc::_exit(0);
    }
}

/// 1 where it is left out.
fn number(values: &[&str], place: usize) -> u32 {
    values.get(place).map_or(1, |text| text.parse().expect("the step takes a number"))
}
