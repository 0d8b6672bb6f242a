//! What a blocked thread waits for, as far as the names on its stack tell.

use super::{ParsedName, demangled};
use crate::profile::State;

/// A wait is judged by this many of its innermost frames. The kernel's take up to ten.
const MOST_FRAMES: usize = 20;

/// What one function's name says about a wait within it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitClue {
    /// The function waits for this and nothing else.
    Sure(State),
    /// The function is a means of waiting for several things, such as a futex. A caller may say more.
    Likely(State),
}

/// The names of the Linux kernel, macOS, Android, the C library, Rust's standard library, the JDK and .NET, without leading underscores. A
/// name that ends in `*` matches every name with that prefix.
const CLUES: [(WaitClue, &[&str]); 7] = [
    (
        WaitClue::Sure(State::Lock),
        &[
            "lll_lock_wait*",
            "pthread_mutex_lock*",
            "pthread_mutex_timedlock*",
            "pthread_mutex_cond_lock*",
            "pthread_rwlock_*",
            "futex_lock_pi",
            "lock_contended",
            "read_contended",
            "write_contended",
            "std::sys::sync::mutex::*",
            "std::sys::sync::rwlock::*",
            "std::sys::unix::locks::futex_mutex::*",
            "std::sys::unix::locks::futex_rwlock::*",
            "parking_lot::raw_*",
            "std::mutex::lock",
            "take_gil",
            "ObjectMonitor::enter",
            "ObjectMonitor::EnterI",
            "java.util.concurrent.locks.Reentrant*",
            "java.util.concurrent.locks.StampedLock.*",
            "java.util.concurrent.Semaphore.acquire*",
            "System.Threading.Monitor.Enter*",
            "System.Threading.Monitor.ReliableEnter*",
            "System.Threading.Monitor.TryEnter*",
            "System.Threading.Lock.*",
            "System.Threading.ReaderWriterLockSlim.*",
            "psynch_mutexwait",
            "os_unfair_lock_lock_slow",
        ],
    ),
    (
        WaitClue::Sure(State::Input),
        &[
            "ep_poll",
            "do_epoll_wait",
            "epoll_wait",
            "epoll_pwait*",
            "do_sys_poll",
            "do_select",
            "inet_csk_accept",
            "unix_accept",
            "libc_accept*",
            "accept4",
            "n_tty_read",
            "pipe_read",
            "anon_pipe_read",
            "do_sigtimedwait",
            "sigsuspend",
            "inotify_read",
            "sun.nio.ch.EPoll.wait",
            "sun.nio.ch.WEPoll.wait",
            "sun.nio.ch.KQueue.poll",
            "sun.nio.ch.Net.accept",
            "sun.nio.ch.NioSocketImpl.timedAccept",
            "sun.nio.ch.SelectorImpl.*",
            "sun.nio.ch.ServerSocketChannelImpl.accept*",
            "sun.nio.fs.LinuxWatchService.poll",
            "java.net.ServerSocket.accept",
            "java.io.Console.*",
            "java.lang.ProcessHandleImpl.waitForProcessExit0",
            "io.netty.channel.epoll.Native.epollWait*",
            "io.netty.channel.kqueue.Native.keventWait",
            "Interop.Sys.WaitForSocketEvents*",
            "Interop.Sys.Accept*",
            "Interop.Sys.ReadStdin*",
            "Interop.Winsock.accept*",
            "Interop.Kernel32.GetQueuedCompletionStatus*",
            "System.Net.Sockets.SocketAsyncEngine.EventLoop",
            "System.Threading.PortableThreadPool.IOCompletionPoller.Poll",
            "System.IO.FileSystemWatcher.RunningInstance.*",
            "System.IO.StdInReader.*",
            "System.Console.Read*",
            "mach_msg_trap",
            "mach_msg2_trap",
            "kevent",
            "android::IPCThreadState::getAndExecuteCommand",
        ],
    ),
    (
        WaitClue::Sure(State::Io),
        &[
            "io_schedule*",
            "vfs_fsync*",
            "fsync",
            "fdatasync",
            "sk_wait_data",
            "sk_stream_wait_*",
            "inet_stream_connect",
            "unix_stream_read_generic",
            "skb_wait_for_more_packets",
            "libc_recv*",
            "libc_connect",
            "System.Net.Sockets.SocketAsyncContext.PerformSyncOperation",
            "android::IPCThreadState::waitForResponse",
        ],
    ),
    (
        WaitClue::Sure(State::Sleep),
        &[
            "do_nanosleep",
            "clock_nanosleep*",
            "nanosleep",
            "usleep",
            "java.lang.Thread.sleep*",
            "System.Threading.Thread.Sleep*",
        ],
    ),
    (
        WaitClue::Likely(State::Peer),
        &[
            "futex_*",
            "do_futex",
            "pthread_cond_*",
            "pthread_join",
            "pthread_clockjoin*",
            "pthread_barrier_wait",
            "new_sem_wait*",
            "do_wait",
            "wait4",
            "waitid",
            "pipe_write",
            "anon_pipe_write",
            "wait_for_vfork_done",
            "do_exit",
            "jdk.internal.misc.Unsafe.park",
            "sun.misc.Unsafe.park",
            "java.lang.Object.wait*",
            "PlatformMonitor::wait",
            "os::PlatformMonitor::wait",
            "runtime.futex*",
            "System.Threading.Monitor.Wait*",
            "System.Threading.Monitor.ObjWait",
            "System.Threading.Thread.Join*",
            "System.Threading.SemaphoreSlim.Wait*",
            "System.Threading.WaitHandle.Wait*",
            "System.Threading.LowLevelLifoSemaphore.Wait*",
            "System.GC.WaitForPendingFinalizers*",
            "Interop.Sys.LowLevelMonitor_*",
            "Interop.Kernel32.WaitFor*",
            "psynch_cvwait",
            "ulock_wait*",
            "semaphore_wait_trap",
            "workq_kernreturn",
        ],
    ),
    // Go's scheduler sleeps between its rounds, whatever the program does. So do the helpers of .NET and Android, and .NET's `SpinWait`.
    (
        WaitClue::Sure(State::Peer),
        &[
            "runtime.sysmon",
            "runtime.usleep*",
            "System.Threading.PortableThreadPool.GateThread.GateThreadStart",
            "System.Threading.SpinWait.*",
            "art::ThreadPool::GetTask",
            "art::gc::TaskProcessor::GetTask",
        ],
    ),
    (
        WaitClue::Likely(State::Io),
        &[
            "sun.nio.ch.*",
            "sun.nio.fs.*",
            "java.io.File*",
            "java.io.RandomAccessFile.*",
            "java.net.*",
            "Interop.Sys.Read*",
            "Interop.Sys.PRead*",
            "Interop.Sys.Write*",
            "Interop.Sys.PWrite*",
            "Interop.Sys.FSync*",
            "Interop.Sys.Poll*",
            "Interop.Sys.Receive*",
            "Interop.Sys.Send*",
            "Interop.Sys.Connect*",
            "Interop.Sys.GetHostEntry*",
            "Interop.Winsock.*",
            "Interop.Kernel32.ReadFile*",
            "Interop.Kernel32.WriteFile*",
            "System.IO.RandomAccess.*",
        ],
    ),
];

impl WaitClue {
    /// `name` is as the file wrote it.
    pub fn of(name: &str) -> Option<Self> {
        let name = demangled(name);
        let parsed = ParsedName::new(&name);
        let scopes = parsed
            .scopes
            .iter()
            .flat_map(|scope| [scope.name, scope.separator]);
        let qualified = scopes
            .chain([parsed.own.name])
            .collect::<String>()
            .replace('/', ".");
        let bare = qualified.trim_start_matches('_');
        let bare = bare
            .strip_prefix("GI_")
            .unwrap_or(bare)
            .trim_start_matches('_');
        let fits = |pattern: &&str| {
            pattern
                .strip_suffix('*')
                .map_or(*pattern == bare, |start| bare.starts_with(start))
        };
        let found = CLUES.iter().find(|(_, patterns)| patterns.iter().any(fits));
        found.map(|(clue, _)| *clue)
    }

    /// What a wait is for, given the clue of each of its frames from the innermost on. It is [`State::Blocked`] if no
    /// frame tells.
    pub fn state_of_stack(clues: impl Iterator<Item = Option<Self>>) -> State {
        let mut state = State::Blocked;
        for clue in clues.take(MOST_FRAMES).flatten() {
            match (state, clue) {
                // The kernel's frame of a sleep comes before that of the runtime that asked for it.
                (State::Sleep, Self::Sure(State::Peer)) => return State::Peer,
                (State::Sleep, _) => {}
                (_, Self::Sure(State::Sleep)) => state = State::Sleep,
                (_, Self::Sure(sure)) => return sure,
                (State::Blocked, Self::Likely(likely)) => state = likely,
                (_, Self::Likely(_)) => {}
            }
        }
        state
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_sure_name_decides() {
        for (stack, state) in [
            (
                "schedule;futex_wait;__GI___lll_lock_wait;add_order",
                State::Lock,
            ),
            (
                "schedule;futex_wait;__pthread_clockjoin_ex;std::thread::join();main",
                State::Peer,
            ),
            (
                "futex_wait;___pthread_cond_timedwait64;take_gil",
                State::Lock,
            ),
            (
                "syscall;std::sys::sync::rwlock::futex::RwLock::read_contended",
                State::Lock,
            ),
            (
                "schedule;do_nanosleep;clock_nanosleep@GLIBC_2.2.5;poll_the_accept_queue",
                State::Sleep,
            ),
            (
                "schedule;do_nanosleep;runtime.usleep.abi0;runtime.sysmon",
                State::Peer,
            ),
            ("schedule;sk_wait_data;tcp_recvmsg;query", State::Io),
            (
                "sun.nio.ch.Net.poll(FileDescriptor, int, long);sun.nio.ch.NioSocketImpl.timedAccept()",
                State::Input,
            ),
            (
                "sun.nio.ch.Net.poll(FileDescriptor, int, long);sun.nio.ch.NioSocketImpl.timedRead()",
                State::Io,
            ),
            (
                "jdk.internal.misc.Unsafe.park(boolean, long);java.util.concurrent.locks.ReentrantLock$Sync.lock()",
                State::Lock,
            ),
            (
                "jdk.internal.misc.Unsafe.park(boolean, long);java.util.concurrent.FutureTask.get()",
                State::Peer,
            ),
            ("[unknown];accept_order;lock_door", State::Blocked),
        ] {
            assert_eq!(
                WaitClue::state_of_stack(stack.split(';').map(WaitClue::of)),
                state,
                "{stack}"
            );
        }
    }
}
