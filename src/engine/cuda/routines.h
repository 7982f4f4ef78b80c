#pragma once

#include <string_view>

namespace drywave::engine::cuda {

/// The functions that a kernel calls off its fast paths, in LLVM's assembly language. `%Control` and `%Window` are the
/// structs of kernel.h. Every module starts from this text, and loses what it does not use.
inline constexpr std::string_view routines = R"llvm(
%Control = type { i32, i32, i64, i64, i64, i64, i32, i32, i32, i32 }
%Window = type { i64, i64, i64, i64, i64 }

; Notes where this thread gives up, unless another has, and asks all the others to stop.
define internal void @giveUp(i64 %control, i64 %site, i64 %address) noinline {
  %at = inttoptr i64 %control to ptr addrspace(1)
  %claimed = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 1
  %before = atomicrmw xchg ptr addrspace(1) %claimed, i32 1 syncscope("device") monotonic
  %first = icmp eq i32 %before, 0
  br i1 %first, label %note, label %done
note:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %z = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %site.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 4
  %address.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 5
  %x.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 6
  %y.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 7
  %z.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 8
  %thread.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 9
  store i64 %site, ptr addrspace(1) %site.at
  store i64 %address, ptr addrspace(1) %address.at
  store i32 %x, ptr addrspace(1) %x.at
  store i32 %y, ptr addrspace(1) %y.at
  store i32 %z, ptr addrspace(1) %z.at
  store i32 %thread, ptr addrspace(1) %thread.at
  store volatile i32 1, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

; Where the GPU has these bytes, or zero if no window holds them all. There is always a window.
define internal i64 @locate(i64 %control, i64 %address, i32 %bytes, i1 %write) noinline {
start:
  %at = inttoptr i64 %control to ptr addrspace(1)
  %windows.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 2
  %count.at = getelementptr %Control, ptr addrspace(1) %at, i32 0, i32 3
  %windows = load ptr addrspace(1), ptr addrspace(1) %windows.at
  %all = load i32, ptr addrspace(1) %count.at
  br label %search
search:
  %first = phi ptr addrspace(1) [%windows, %start], [%window, %search]
  %count = phi i32 [%all, %start], [%left, %search]
  %half = lshr i32 %count, 1
  %middle = getelementptr %Window, ptr addrspace(1) %first, i32 %half
  %middle.begin = load i64, ptr addrspace(1) %middle
  %later = icmp ule i64 %middle.begin, %address
  %window = select i1 %later, ptr addrspace(1) %middle, ptr addrspace(1) %first
  %left = sub i32 %count, %half
  %more = icmp ugt i32 %left, 1
  br i1 %more, label %search, label %check
check:
  %pair = select i1 %write, i32 2, i32 0
  %begin.at = getelementptr i64, ptr addrspace(1) %window, i32 %pair
  %end.at = getelementptr i64, ptr addrspace(1) %begin.at, i32 1
  %shift.at = getelementptr %Window, ptr addrspace(1) %window, i32 0, i32 4
  %begin = load i64, ptr addrspace(1) %begin.at
  %end = load i64, ptr addrspace(1) %end.at
  %shift = load i64, ptr addrspace(1) %shift.at
  %room = call i64 @llvm.usub.sat.i64(i64 %end, i64 %address)
  %wanted = zext i32 %bytes to i64
  %starts = icmp uge i64 %address, %begin
  %fits = icmp uge i64 %room, %wanted
  %holds = and i1 %starts, %fits
  %shifted = add i64 %address, %shift
  %result = select i1 %holds, i64 %shifted, i64 0
  ret i64 %result
}

; Loads or stores up to eight bytes at any address: at once if they are aligned, since that may be an atomic access.
define internal i64 @move(ptr %at, i32 %bytes, i1 %write, i64 %data) noinline {
start:
  %address = ptrtoint ptr %at to i32
  %below = sub i32 %bytes, 1
  %offset = and i32 %address, %below
  %aligned = icmp eq i32 %offset, 0
  %size = select i1 %aligned, i32 %bytes, i32 -1
  %kind = select i1 %write, i32 16, i32 0
  %case = or i32 %size, %kind
  %nothing = icmp eq i32 %bytes, 0
  br i1 %nothing, label %done, label %choose
choose:
  switch i32 %case, label %byte [i32 4, label %load4 i32 8, label %load8 i32 20, label %store4 i32 24, label %store8]
load4:
  %dword = load volatile i32, ptr %at
  %widened = zext i32 %dword to i64
  ret i64 %widened
load8:
  %pair = load volatile i64, ptr %at
  ret i64 %pair
store4:
  %low = trunc i64 %data to i32
  store volatile i32 %low, ptr %at
  br label %done
store8:
  store volatile i64 %data, ptr %at
  br label %done
byte:
  %left = phi i32 [%bytes, %choose], [%index, %next]
  %higher = phi i64 [0, %choose], [%loaded, %next]
  %index = sub i32 %left, 1
  %byte.at = getelementptr i8, ptr %at, i32 %index
  br i1 %write, label %store1, label %next
store1:
  %position = shl i32 %index, 3
  %distance = zext i32 %position to i64
  %lowered = lshr i64 %data, %distance
  %stored = trunc i64 %lowered to i8
  store volatile i8 %stored, ptr %byte.at
  br label %next
next:
  %narrow = load volatile i8, ptr %byte.at
  %wide = zext i8 %narrow to i64
  %raised = shl i64 %higher, 8
  %loaded = or i64 %raised, %wide
  %more = icmp ne i32 %index, 0
  br i1 %more, label %byte, label %bytes.done
bytes.done:
  ret i64 %loaded
done:
  ret i64 0
}

; The card's atomic addition flushes denormals, which matters only when the addend is tiny.
define internal i32 @addTiny(ptr addrspace(1) %at, float %addend) noinline {
start:
  %first = load volatile i32, ptr addrspace(1) %at
  br label %add
add:
  %old = phi i32 [%first, %start], [%found, %swap]
  %number = bitcast i32 %old to float
  %sum = fadd float %number, %addend
  %new = bitcast float %sum to i32
  %same = icmp eq i32 %new, %old
  br i1 %same, label %done, label %swap
swap:
  %outcome = cmpxchg ptr addrspace(1) %at, i32 %old, i32 %new syncscope("device") monotonic monotonic
  %found = extractvalue { i32, i1 } %outcome, 0
  %swapped = extractvalue { i32, i1 } %outcome, 1
  br i1 %swapped, label %done, label %add
done:
  ret i32 %old
}
)llvm";

} // namespace drywave::engine::cuda
