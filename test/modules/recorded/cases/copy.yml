content: { copy: { content: "é\n", dest: "@/-a 'b'", mode: '0640' } }
empty content: { copy: { content: '', dest: '@/f' } }
data content: { copy: { content: { b: [1, true], a: é }, dest: '@/f' } }
keeps mode: { given: echo old >f; chmod 751 f, copy: { content: new, dest: '@/f' } }
only mode: { given: printf new >f, copy: { content: new, dest: '@/f', mode: '0600' } }
not forced: { given: echo old >f, copy: { content: new, dest: '@/f', force: false, mode: '0600' } }
backup: { given: echo old >f, copy: { content: new, dest: '@/f', backup: true } }
invalid: { unlike: [checksum], given: echo old >f, copy: { content: new, dest: '@/f', validate: grep -q old %s } }
valid: { copy: { content: new, dest: '@/f', validate: grep -q new %s } }
no folder: { copy: { content: new, dest: '@/d/f' } }
content to folder: { given: mkdir d, copy: { content: new, dest: '@/d' } }
replaces link: { given: printf new >f; chmod 600 f; ln -s f l, copy: { content: new, dest: '@/l' } }
follows link: { given: echo old >f; ln -s f l, copy: { content: new, dest: '@/l', follow: true } }
check mode: { unlike: [dest, checksum], check: true, given: echo old >f, copy: { content: new, dest: '@/f' } }
into folder: { given: seq 2000 >s; chmod 750 s; mkdir d, copy: { src: '@/s', dest: '@/d', mode: preserve } }
into new folders: { given: echo x >s, copy: { src: '@/s', dest: '@/a/b/', directory_mode: '0700' } }
tree: { given: mkdir -p s/e s/d; echo 1 >s/a; echo 2 >s/d/b; ln -s a s/l, copy: { src: '@/s', dest: '@/t', mode: '0600', directory_mode: '0750' } }
tree content: { given: mkdir -p s/d t/d; echo 1 >s/a; echo 2 >s/d/b; ln -s a s/l, copy: { src: '@/s/', dest: '@/t', local_follow: false, directory_mode: '0700' } }
host file: { unlike: [md5sum], given: seq 2000 >s; chmod 750 s, copy: { src: '@/s', dest: '@/t', remote_src: true } }
host file over another: { given: echo 1 >s; chmod 750 s; touch t; chmod 600 t, copy: { src: '@/s', dest: '@/t', remote_src: true } }
host tree: { unlike: &folder [checksum, md5sum, mode, state], given: mkdir -p s/d; echo 1 >s/a; echo 2 >s/d/b; chmod 700 s/a s/d, copy: { src: '@/s', dest: '@/t', remote_src: true } }
host tree content: { unlike: *folder, given: mkdir -p s/d; echo 1 >s/a; chmod 700 s/a s, copy: { src: '@/s/', dest: '@/t', remote_src: true, mode: '0750' } }
assemble: { given: mkdir s s/d; printf 1 >s/a; echo 2 >s/b; printf 3 >s/c; echo h >s/.h, assemble: { src: '@/s', dest: '@/f', delimiter: '--', ignore_hidden: true } }
assemble from controller: { unlike: [msg], given: mkdir s; echo 1 >s/a.c; echo 2 >s/b.c; echo 3 >s/c, assemble: { src: '@/s', dest: '@/f', remote_src: false, regexp: '\.c$', delimiter: "#\n" } }
tar: { given: &tar mkdir -p s/d o; echo 1 >s/a; echo 2 >'s/d/b é'; chmod 700 s/a; ln -s a s/l; tar czf x.tgz s; rm -r s, unarchive: { src: '@/x.tgz', dest: '@/o', list_files: true } }
tar stripped: { gnuOnly: true, given: *tar, unarchive: { src: '@/x.tgz', dest: '@/o', remote_src: true, extra_opts: [--strip-components=1], exclude: [s/a], mode: 'go-rwx' } }
tar creates: { given: *tar, unarchive: { src: '@/x.tgz', dest: '@/o', creates: '@/o' } }
tar without dest: { given: *tar, unarchive: { src: '@/x.tgz', dest: '@/none' } }
zip: { given: &zip mkdir -p s/d o; echo 1 >s/a; echo 2 >s/d/b; git init -q s; git -C s add .; git -C s archive -o ../x.zip $(git -C s write-tree); rm -rf s, unarchive: { src: '@/x.zip', dest: '@/o', mode: '0755' } }
zip in part: { given: *zip, unarchive: { src: '@/x.zip', dest: '@/o', remote_src: true, include: [d/b] } }
