//! What stands for `job_control` on a system that has none.

pub fn keep_running_in_background() -> std::io::Result<()> {
    Ok(())
}

pub fn in_background() -> bool {
    false
}

pub fn wait_for_foreground() -> bool {
    true
}

pub fn suspend() {}

pub struct SpareDescriptors;

impl SpareDescriptors {
    pub fn hold() -> Self {
        Self
    }
}

#[derive(Clone, Default)]
pub struct SavedModes(());

impl SavedModes {
    pub fn save(&self) {}

    pub fn restore(&self) {}
}
