//! What LLVM has added to its targets' data layouts over time. It adds them to bitcode as it reads, and not to text.

/// An empty layout stays so, since the triple then implies today's.
pub(super) fn upgrade(layout: &mut Vec<u8>, triple: &[u8]) {
    let Ok(old) = String::from_utf8(layout.clone()) else { return };
    let mut parts = Parts(old.split('-').collect());
    match triple.split(|&byte| byte == b'-').next().unwrap_or_default() {
        _ if old.is_empty() => return,
        b"amdgcn" => parts.amdgpu(),
        b"r600" => parts.r600(),
        b"spir" | b"spir64" => parts.append("G", "G1"),
        arch if arch.starts_with(b"spirv32") || arch.starts_with(b"spirv64") => parts.append("G", "G1"),
        b"x86_64" | [b'i', b'3'..=b'6', b'8', b'6'] => parts.x86(),
        b"aarch64" | b"arm64" => parts.aarch64(),
        _ => {}
    }
    *layout = parts.0.join("-").into();
}

struct Parts<'a>(Vec<&'a str>);

impl<'a> Parts<'a> {
    fn has(&self, prefix: &str) -> bool {
        self.0.iter().any(|part| part.starts_with(prefix))
    }

    /// Unless a part with the prefix is there.
    fn append(&mut self, prefix: &str, part: &'a str) {
        if !self.has(prefix) {
            self.0.push(part);
        }
    }

    fn r600(&mut self) {
        self.append("G", "G1");
        if !self.has("m:e") {
            self.0.insert(0, "m:e");
        }
    }

    fn amdgpu(&mut self) {
        self.r600();
        self.append("ni", "ni:7:8:9");
        for part in &mut self.0 {
            match *part {
                "ni:7" | "ni:7:8" => *part = "ni:7:8:9",
                "p8:128:128" => *part = "p8:128:128:128:48",
                _ => {}
            }
        }
        self.append("p7", "p7:160:256:256:32");
        self.append("p8", "p8:128:128:128:48");
        self.append("p9", "p9:192:256:256:32");
    }

    /// Those of `__ptr32` and `__ptr64`.
    fn sized_pointers(&mut self) {
        if self.0.get(1).is_some_and(|part| part.starts_with("m:")) && !self.has("p270:") {
            let place = if self.0.get(2) == Some(&"p:32:32") { 3 } else { 2 };
            self.0.splice(place..place, ["p270:32:32", "p271:32:32", "p272:64:64"]);
        }
    }

    fn x86(&mut self) {
        self.sized_pointers();
        if !self.has("i128:128") {
            let place = 1 + self.0[1..].iter().take_while(|part| part.starts_with(['m', 'p', 'i'])).count();
            self.0.insert(place, "i128:128");
        }
    }

    fn aarch64(&mut self) {
        self.append("Fn32", "Fn32");
        self.sized_pointers();
    }
}
