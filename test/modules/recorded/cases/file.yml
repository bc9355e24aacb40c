new folders: { file: { path: '@/a/b/c', state: directory, mode: '0750' } }
folder with slash: { file: { path: '@/a/b/', state: directory, mode: 'u=rwx,g=rs,o=' } }
folder loses setgid: { given: mkdir d; chmod 2775 d, file: { path: '@/d', state: directory, mode: '0755' } }
folder is a file: { given: touch f, file: { path: '@/f', state: directory } }
folder through link: { given: mkdir d; ln -s d l, file: { path: '@/l', state: directory, mode: '0700' } }
folder in check mode: { check: true, file: { path: '@/a', state: directory } }
recurse: { given: mkdir -p d/e; touch d/f d/e/x o; chmod 744 d/e/x; ln -s ../o d/l, file: { path: '@/d', recurse: true, mode: 'u=rwX,g=rX,o=' } }
recurse needs a folder: { unlike: [mode, state], given: touch f, file: { path: '@/f', recurse: true } }
missing file: { file: { path: '@/f', mode: '0600' } }
decimal mode: { given: touch f, file: { path: '@/f', mode: 644 } }
copied bits: { given: touch f, file: { path: '@/f', mode: 'u+x,g=u,o-r+t' } }
bad mode: { unlike: [mode, state, path], given: touch f, file: { path: '@/f', mode: 'u=q' } }
touch: { repeats: true, file: { path: "@/it's a\nnäme", state: touch, mode: '0600' } }
touch preserving: { given: touch f, file: { path: '@/f', state: touch, modification_time: preserve, access_time: preserve } }
fixed time: { given: touch f, file: { path: '@/f', modification_time: '202001020304.05' } }
remove tree: { given: mkdir -p d/e; touch d/e/f, file: { path: '@/d', state: absent } }
remove link only: { given: mkdir d; touch d/f; ln -s d l, file: { path: '@/l', state: absent } }
relative link: { given: touch f, file: { path: '@/l', src: f, state: link, mode: '0600' } }
link to nothing: { file: { path: '@/l', src: '@/none', state: link } }
forced link to nothing: { unlike: [mode, state], file: { path: '@/l', src: none, state: link, force: true } }
link over file: { given: touch f g, file: { path: '@/g', src: '@/f', state: link } }
forced link over folder: { given: touch f; mkdir d, file: { path: '@/d', src: '@/f', state: link, force: true } }
relink: { given: mkdir d e; ln -s d l, file: { path: '@/l', src: e, state: link } }
link without state: { given: touch f; ln -s f l, file: { path: '@/l', mode: '0600' } }
hard link: { given: echo x >f, file: { path: '@/h', src: '@/f', state: hard } }
hard link over file: { given: touch f h, file: { path: '@/h', src: '@/f', state: hard } }
stat file: { given: echo x >f, stat: { path: '@/f', checksum_algorithm: sha256, get_mime: false, get_attributes: false } }
stat link: { given: echo x >f; ln -s f l, stat: { path: '@/l', get_mime: false, get_attributes: false } }
stat dangling: { given: ln -s f l, stat: { path: '@/l', follow: true } }
slurp bytes: { given: printf 'a\000\201\377\\\n\nb' >f, slurp: { src: '@/f' } }
slurp missing: { slurp: { src: '@/f' } }
find defaults: { given: mkdir d; touch a.log .h.log d/b.log c.txt; ln -s a.log l.log, find: { paths: '@', patterns: '*.log' } }
find deep: { given: mkdir -p d/e/f .g; touch d/e/x d/e/f/y .g/z, find: { paths: '@', recurse: true, depth: 3, file_type: any, excludes: [e] } }
find content: { given: "printf 'a\\nkey=1\\n' >a; echo ' key' >b", find: { paths: '@', contains: key, get_checksum: true } }
find old and large: { given: seq 999 >a; seq 999 >b; touch c; touch -d 2001-01-01 a c, find: { paths: '@', age: 2w, size: 1k } }
find missing: { find: { paths: '@/none' } }
fetch: { given: echo x >f, fetch: { src: '@/f', dest: '@/out/', flat: true } }
fetch missing: { fetch: { src: '@/f', dest: '@/out', fail_on_missing: false } }
