unforced into folder: { given: touch s; mkdir d, copy: { src: "@/s", dest: "@/d", force: false } }
number content: { copy: { content: 5, dest: '@/f' } }
missing source: { unlike: [msg], copy: { src: '@/none', dest: '@/f' } }
missing host source: { copy: { src: '@/none', dest: '@/f', remote_src: true } }
host file unchanged: { given: echo 1 >s; echo 1 >t; chmod 600 s, unlike: [path, md5sum], copy: { src: '@/s', dest: '@/t', remote_src: true } }
host tree again: { given: mkdir -p s/d t/d; echo 1 >s/d/a; echo 22 >t/d/a; echo 3 >t/x; chmod 700 s/d/a, unlike: [dest, checksum, md5sum, mode, state], copy: { src: '@/s/', dest: '@/t', remote_src: true } }
empty tree: { given: mkdir s, copy: { src: '@/s', dest: '@/t' } }
tree with one file: { given: mkdir s; echo 1 >s/a, copy: { src: '@/s/', dest: '@/t' } }
touch folder: { given: mkdir d, repeats: true, file: { path: '@/d', state: touch, mode: 'o=' } }
touch without folder: { unlike: [msg, path, rc, stdout, stderr], file: { path: '@/d/f', state: touch } }
remove in check mode: { check: true, given: touch f, file: { path: '@/f', state: absent } }
link in check mode: { check: true, given: touch f, file: { path: '@/l', src: '@/f', state: link } }
link over full folder: { unlike: [msg, rc, stdout, stderr, mode, path, state], given: touch f; mkdir d; touch d/x, file: { path: '@/d', src: '@/f', state: link, force: true } }
link not followed: { given: touch f, file: { path: '@/l', src: f, state: link, follow: false, mode: '0600' } }
link where folder is wanted: { given: mkdir d; ln -s d l, file: { path: '@/l', state: directory, follow: false } }
forced hard link: { given: echo 1 >f; echo 2 >h, file: { path: '@/h', src: '@/f', state: hard, force: true } }
existing hard link: { given: touch f; ln f h, file: { path: '@/h', mode: '0600' } }
mode without class: { given: touch f, file: { path: '@/f', mode: '+xw' } }
stat folder: { given: mkdir d, stat: { path: '@/d/', get_mime: false, get_attributes: false } }
stat below a file: { given: touch f, stat: { path: '@/f/x' } }
find by regex: { given: touch a1 ba1 .a2; mkdir a3, find: { paths: ['@/'], patterns: '\.?a\d', use_regex: true, hidden: true, file_type: any } }
find links: { given: mkdir d; touch d/x; ln -s d l; ln -s none m, find: { paths: '@', recurse: true, follow: true, file_type: any } }
find by mode: { given: touch a b c; chmod 755 a; chmod 700 b, find: { paths: '@', mode: 'u=x,g=x', exact_mode: false } }
line exists unmatched: { given: printf 'x\na\n' >f, lineinfile: { path: '@/f', regexp: ^q, line: x, insertafter: ^a } }
line lacks its end: { given: printf 'a\nx' >f, lineinfile: { path: '@/f', line: x } }
several lines: { given: echo a >f, repeats: true, lineinfile: { path: '@/f', line: "x\ny\n" } }
before nothing: { given: echo a >f, lineinfile: { path: '@/f', line: x, insertbefore: ^q } }
backrefs unmatched: { given: echo a >f, lineinfile: { path: '@/f', line: x, regexp: q, backrefs: true } }
block before: { given: printf 'a\nb\nb\n' >f, blockinfile: { path: '@/f', block: x, insertbefore: ^b, prepend_newline: true, append_newline: true } }
block half marked: { given: printf '# BEGIN\na\n' >f, repeats: true, blockinfile: { path: '@/f', block: x, marker: '# {mark}' } }
block end unterminated: { given: printf '# BEGIN\na\n# END' >f, repeats: true, blockinfile: { path: '@/f', block: x, marker: '# {mark}' } }
replace in CRLF: { given: printf 'a\r\nb\r\n' >f, replace: { path: '@/f', regexp: 'a$', replace: c } }
replace keeps CRLF: { given: printf 'a\r\nb\r\n' >f, replace: { path: '@/f', regexp: a, replace: c } }
ini CRLF: { given: "printf '[s]\\r\\nk = 1\\r\\n' >f", ini_file: { path: '@/f', section: s, option: n, value: v } }
ini unterminated: { given: "printf '[s]\\nk = 1' >f", ini_file: { path: '@/f', section: s, option: k, value: '1' } }
ini top of sections: { given: "printf '# c\\n\\n[s]\\n' >f", ini_file: { path: '@/f', option: k, value: v } }
ini value for bare: { repeats: true, given: "printf '[s]\\nk\\n' >f", ini_file: { path: '@/f', section: s, option: k, value: v, allow_no_value: true } }
ini only section: { given: "printf '[s]\\n' >f", ini_file: { path: '@/f', section: t, allow_no_value: true } }
ini absent file: { ini_file: { path: '@/f', section: t, state: absent } }
ini through link: { given: "printf '[s]\\n' >f; ln -s f l", ini_file: { path: '@/l', section: s, option: k, value: v } }
ini value beside bare: { given: "printf '[s]\\nk\\nk = v\\n' >f", repeats: true, ini_file: { path: '@/f', section: s, option: k, value: v, allow_no_value: true } }
ini value though optional: { given: "printf '[s]\\nk = v\\n' >f", repeats: true, ini_file: { path: '@/f', section: s, option: k, value: v, allow_no_value: true } }
