clone: { given: &origin git init -qb main .o; cd .o; echo 1 >f; git add f; git commit -qm 1; git tag -am v1 v1; git branch dev; echo 2 >f; git commit -qam 2; cd .., git: { repo: '@/.o', dest: '@/a/w' } }
clone tag: { given: *origin, git: { repo: 'file://@/.o', dest: '@/w', version: v1, depth: 1 } }
clone branch: { given: *origin, git: { repo: '@/.o', dest: '@/w', version: dev, single_branch: true, remote: up, umask: '077' } }
clone in check mode: { check: true, given: *origin, git: { repo: '@/.o', dest: '@/w', version: v1 } }
no clone: { given: *origin, repeats: true, git: { repo: '@/.o', dest: '@/w', clone: false, update: false } }
unknown version: { unlike: [msg, stderr, cmd], given: [*origin, git clone -q .o w], git: { repo: '@/.o', dest: '@/w', version: none } }
update: { given: [*origin, &behind git clone -q "$PWD/.o" w; echo 3 >.o/f; git -C .o commit -qam 3], git: { repo: '@/.o', dest: '@/w' } }
update in check mode: { check: true, given: [*origin, *behind], git: { repo: '@/.o', dest: '@/w' } }
no update: { given: [*origin, *behind], git: { repo: '@/.o', dest: '@/w', update: false } }
switch branch: { given: [*origin, *behind], git: { repo: '@/.o', dest: '@/w', version: dev } }
modified: { given: [*origin, *behind, echo mine >w/f], git: { repo: '@/.o', dest: '@/w' } }
forced: { given: [*origin, *behind, echo mine >w/f], git: { repo: '@/.o', dest: '@/w', force: true, version: v1 } }
moved: { given: [*origin, *behind, cp -r .o .p], git: { repo: '@/.p', dest: '@/w' } }
