//! Large real inputs, from Debian's packages.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::words;

pub struct HeaderSet {
    pub name: &'static str,
    pub triple: &'static str,
    pub source: String,
    pub flags: Vec<String>,
}

const LINUX: &str = "x86_64-unknown-linux-gnu";

pub fn including(headers: &str) -> String {
    headers.split_whitespace().map(|header| format!("#include <{header}>\n")).collect()
}

pub fn gtk() -> Result<HeaderSet> {
    let done = Command::new("pkg-config")
        .args(["--cflags", "gtk+-3.0"])
        .output()
        .context("cannot run pkg-config")?;
    ensure!(done.status.success(), "GTK 3's headers are not installed");
    Ok(HeaderSet {
        name: "gtk",
        triple: LINUX,
        source: including("gtk/gtk.h"),
        flags: words(&String::from_utf8(done.stdout)?),
    })
}

pub fn vulkan() -> HeaderSet {
    HeaderSet {
        name: "vulkan",
        triple: LINUX,
        source: including("vulkan/vulkan.h"),
        flags: words("-DVK_ENABLE_BETA_EXTENSIONS"),
    }
}

pub fn windows() -> HeaderSet {
    HeaderSet {
        name: "windows",
        triple: "x86_64-pc-windows-gnu",
        source: including("windows.h"),
        flags: Vec::new(),
    }
}

pub fn ten_lines() -> HeaderSet {
    let source = "struct point { char tag; double x, y; };\nstruct flags {\n  unsigned on : 1;\n  unsigned level : 5;\n  char name[6];\n};\n\
                  union value {\n  long number;\n  struct point point;\n};\n";
    HeaderSet { name: "ten lines", triple: LINUX, source: source.to_owned(), flags: Vec::new() }
}

/// With the flags that the kernel's own build gives a module, less those for warnings.
pub fn kernel(headers: &str) -> Result<HeaderSet> {
    let folders = std::fs::read_dir("/usr/src")?
        .filter_map(|entry| entry.ok()?.path().into_os_string().into_string().ok());
    let own = folders
        .filter(|path| path.contains("linux-headers-") && path.ends_with("-amd64"))
        .max()
        .context("no kernel headers are installed")?;
    let common = own.replace("-amd64", "-common");
    ensure!(Path::new(&common).is_dir(), "{common} is missing");
    let flags = format!(
        "-nostdinc -I{common}/arch/x86/include -I{own}/arch/x86/include/generated -I{common}/include -I{own}/include \
         -I{common}/arch/x86/include/uapi -I{own}/arch/x86/include/generated/uapi -I{common}/include/uapi -I{own}/include/generated/uapi \
         -include {common}/include/linux/compiler-version.h -include {common}/include/linux/kconfig.h \
         -include {common}/include/linux/compiler_types.h -D__KERNEL__ -DMODULE -DKBUILD_MODNAME=\"m\" -DKBUILD_BASENAME=\"m\" \
         -DCC_USING_FENTRY -std=gnu11 -fshort-wchar -fno-PIE -fno-common -fno-strict-aliasing -mno-sse -mno-mmx -mno-sse2 -mno-avx \
         -m64 -mno-80387 -mno-red-zone -mcmodel=kernel -O2"
    );
    Ok(HeaderSet { name: "kernel", triple: LINUX, source: including(headers), flags: words(&flags) })
}

/// Each with the folder that its headers are copied to, so that they are no system headers.
pub fn cpp_libraries() -> Result<Vec<(HeaderSet, tempfile::TempDir)>> {
    let sets = [
        (
            "leveldb",
            "leveldb",
            "leveldb/db.h leveldb/cache.h leveldb/comparator.h leveldb/env.h leveldb/filter_policy.h leveldb/table.h leveldb/table_builder.h leveldb/write_batch.h",
        ),
        ("box2d", "box2d", "box2d/box2d.h box2d/b2_distance.h box2d/b2_rope.h box2d/b2_time_of_impact.h"),
        ("tinyxml2", "tinyxml2.h", "tinyxml2.h"),
    ];
    let copy = |(name, installed, headers)| {
        let folder = tempfile::tempdir()?;
        let copied = Command::new("cp")
            .arg("-r")
            .arg(format!("/usr/include/{installed}"))
            .arg(folder.path())
            .status()?;
        ensure!(copied.success(), "install lib{name}-dev");
        let flags = vec!["-xc++".to_owned(), format!("-I{}", folder.path().display())];
        Ok((HeaderSet { name, triple: LINUX, source: including(headers), flags }, folder))
    };
    sets.into_iter().map(copy).collect()
}

pub const KERNEL_HEADERS: &str = "linux/sched.h linux/netdevice.h";

pub const ISO_C: &str = "assert.h ctype.h errno.h float.h inttypes.h iso646.h limits.h locale.h math.h setjmp.h signal.h stdalign.h stdarg.h \
    stdbool.h stddef.h stdint.h stdio.h stdlib.h stdnoreturn.h string.h time.h";

pub const GLIBC: &str = "aio.h complex.h dirent.h dlfcn.h elf.h fcntl.h fenv.h fts.h glob.h grp.h ifaddrs.h link.h malloc.h mqueue.h netdb.h \
    obstack.h poll.h pthread.h pwd.h regex.h resolv.h sched.h search.h semaphore.h shadow.h spawn.h termios.h threads.h uchar.h ucontext.h \
    unistd.h utmp.h utmpx.h wchar.h wctype.h wordexp.h arpa/inet.h arpa/nameser.h net/if.h net/if_arp.h net/route.h netinet/icmp6.h \
    netinet/igmp.h netinet/ip.h netinet/ip6.h netinet/ip_icmp.h netinet/tcp.h netinet/udp.h sys/acct.h sys/epoll.h sys/inotify.h sys/ioctl.h \
    sys/mman.h sys/msg.h sys/procfs.h sys/resource.h sys/select.h sys/sem.h sys/shm.h sys/signalfd.h sys/socket.h sys/stat.h sys/statfs.h \
    sys/statvfs.h sys/sysinfo.h sys/time.h sys/timex.h sys/un.h sys/utsname.h sys/wait.h linux/bpf.h linux/perf_event.h linux/videodev2.h";
