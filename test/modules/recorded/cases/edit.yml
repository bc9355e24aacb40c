append: { given: printf a >f, lineinfile: { path: '@/f', line: b } }
create: { lineinfile: { path: '@/d/f', line: b, create: true, mode: '0600' } }
missing: { lineinfile: { path: '@/f', line: b } }
last match: { given: printf 'k=1\nk=2\nz\n' >f, lineinfile: { path: '@/f', regexp: ^k=, line: k=3, mode: '0600' } }
first match: { given: printf 'k=1\nk=2\n' >f, lineinfile: { path: '@/f', search_string: k=, line: k=3, firstmatch: true } }
after: { given: printf 'a\nb\na\nc\n' >f, lineinfile: { path: '@/f', insertafter: ^a, line: x } }
after last line: { given: printf 'a\nb\n' >f, lineinfile: { path: '@/f', insertafter: ^b, line: x } }
before first: { given: printf 'b\na\na\n' >f, lineinfile: { path: '@/f', insertbefore: ^a, line: x, firstmatch: true } }
present further down: { given: printf 'a\nb\nx\n' >f, lineinfile: { path: '@/f', insertafter: ^a, line: x, firstmatch: true } }
at the top: { given: echo a >f, lineinfile: { path: '@/f', insertbefore: BOF, line: x } }
carriage return: { given: printf 'a\r\nb\r\n' >f, lineinfile: { path: '@/f', line: a } }
backrefs: { given: echo k=1 >f, lineinfile: { path: '@/f', regexp: '^k=(\d)', line: 'j=\g<1>0', backrefs: true } }
stray bytes: { given: printf '\377\351\nk=1\n' >f; ln -s f l, lineinfile: { path: '@/l', regexp: ^k, line: k=é } }
remove: { given: printf 'a\nb\na\n' >f, lineinfile: { path: '@/f', line: a, state: absent } }
new block: { given: printf a >f, blockinfile: { path: '@/f', block: "x\ny", prepend_newline: true } }
block after: { given: printf 'a\nb\n' >f, blockinfile: { path: '@/f', block: "x\n", insertafter: ^a, append_newline: true } }
block multiline: { given: printf 'a\nb\nc\n' >f, blockinfile: { path: '@/f', block: x, insertafter: '(?m)a\nb' } }
block update: { given: &block printf 'a\n# BEGIN\nold\n# END\nb\n' >f, blockinfile: { path: '@/f', block: x, marker: '# {mark}' } }
block removal: { given: *block, blockinfile: { path: '@/f', state: absent, marker: '# {mark}' } }
block absent already: { given: printf a >f, blockinfile: { path: '@/f', state: absent } }
block file absent: { blockinfile: { path: '@/f', state: absent } }
block creates: { blockinfile: { path: '@/f', block: x, create: true } }
replace: { given: printf 'a1\n\377a2\n' >f, replace: { path: '@/f', regexp: 'a(\d)$', replace: 'b\1' } }
replace between: { given: "printf 'x[x]x[x]' >f", replace: { path: '@/f', regexp: x, replace: y, after: '\[', before: '\]' } }
replace before: { given: "printf 'x]x]x' >f", replace: { path: '@/f', regexp: x, before: '\]' } }
replace no section: { given: echo x >f, replace: { path: '@/f', regexp: x, after: q } }
replace latin: { given: printf '\351' >f, replace: { path: '@/f', regexp: é, replace: ü, encoding: latin-1 } }
ini new: { ini_file: { path: '@/f', section: s, option: k, value: v } }
ini new without section: { ini_file: { path: '@/f', option: k, value: v } }
ini change: { given: &ini "printf 'top=1\\n\\n[s]\\n#k = 0\\nk=1\\nk = 2\\nbare\\n\\n# note\\n[t]\\nk = 1\\n[s]\\nk = 9\\n' >f", ini_file: { path: '@/f', section: s, option: k, value: '3' } }
ini add: { given: *ini, ini_file: { path: '@/f', section: s, option: n, values: [a, b], no_extra_spaces: true } }
ini values: { given: *ini, ini_file: { path: '@/f', section: s, option: k, values: ['2', '5'], modify_inactive_option: false } }
ini beside others: { given: *ini, ini_file: { path: '@/f', section: s, option: k, values: ['1', '5'], exclusive: false, ignore_spaces: true } }
ini top: { given: *ini, ini_file: { path: '@/f', option: n, value: '' } }
ini bare: { given: *ini, ini_file: { path: '@/f', section: t, option: flag, allow_no_value: true } }
ini remove option: { given: *ini, ini_file: { path: '@/f', section: s, option: k, state: absent } }
ini remove value: { given: *ini, ini_file: { path: '@/f', section: s, option: k, value: '2', exclusive: false, state: absent } }
ini remove section: { given: *ini, ini_file: { path: '@/f', section: t, state: absent } }
ini chosen section: { given: *ini, ini_file: { path: '@/f', section: s, section_has_values: [{ option: k, value: '9' }], option: n, value: v } }
ini chosen new section: { given: *ini, ini_file: { path: '@/f', section: s, section_has_values: [{ option: id, value: '7' }], option: n, value: v } }
