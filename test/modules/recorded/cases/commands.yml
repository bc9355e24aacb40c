words: { repeats: true, command: { cmd: 'printf "%s|" ''a b'' $NOT_SET ${NOT_SET}x * ;' } }
argv and stdin: { repeats: true, command: { argv: [cat], stdin: "a\n", strip_empty_ends: false } }
not found: { command: { cmd: no-such-program a } }
not executable: { given: touch f, command: { cmd: '@/f' } }
bad folder: { command: { cmd: pwd, chdir: '@/none' } }
creates pattern: { given: touch 'a b.1', command: { cmd: touch x, chdir: '@', creates: 'a b.[0-9]*' } }
removes: { command: { cmd: 'false', removes: '@/none' } }
check mode: { check: true, command: { cmd: touch @/x } }
check mode with guard: { check: true, command: { cmd: touch @/x, creates: '@/x' } }
exit code: { shell: { cmd: 'echo out; echo err >&2; exit 3' } }
signal: { unlike: [rc], shell: { cmd: 'kill -9 $$' } }
other shell: { repeats: true, shell: { cmd: 'echo $0; pwd', executable: /bin/bash, chdir: '@' } }
raw: { repeats: true, raw: 'echo a; echo b >&2' }
script: { repeats: true, given: "printf '#!/bin/sh\\necho $# $1; pwd\\n' >s.sh", script: { cmd: '@/s.sh "a b" c', chdir: '@' } }
script creates: { given: touch s.sh, script: { cmd: '@/s.sh', creates: '@/s.sh' } }
file url: { unlike: [md5sum], given: echo x >s, get_url: { url: 'file://@/s', dest: '@/f', mode: '0600' } }
