; What stands in a module without being part of it: use-list orders and a ThinLTO summary.
source_filename = "directives.c"

@shared = global i32 0
@first = global ptr blockaddress(@twice, %next)

define i32 @twice(i32 %n) {
  br label %next

next:
  store i32 %n, ptr @shared
  store i32 %n, ptr @shared
  ret i32 0
  uselistorder i32 %n, { 1, 0 }
}

define void @back_and_forth(i1 %flag) {
  br label %loop

loop:
  br label %loop
}

uselistorder ptr @shared, { 1, 0 }
uselistorder_bb @back_and_forth, %loop, { 1, 0 }

^0 = module: (path: "directives.o", hash: (0, 0, 0, 0, 0))
^1 = gv: (name: "twice", summaries: (function: (module: ^0, flags: (linkage: external, visibility: default, notEligibleToImport: 0, live: 0, dsoLocal: 0, canAutoHide: 0, importType: definition), insts: 4)))
^2 = flags: 8
^3 = blockcount: 0
