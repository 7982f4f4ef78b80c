; See smoke.hip.
define amdgpu_kernel void @smoke(ptr addrspace(1) %results) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %product = mul i32 %i, 5
  %value = add i32 %product, 1
  %place = getelementptr i32, ptr addrspace(1) %results, i32 %i
  store i32 %value, ptr addrspace(1) %place
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
