package godsredblack

//testera:pre some t
//testera:domain v 0..1
//testera:post (entries[t])' = entries[t] ++ k -> v
func Put(t *Tree, k, v int) { t.Put(k, v) }
