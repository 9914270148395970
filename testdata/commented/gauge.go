package testera_test

//testera:invariant n > 0
type counter struct{ n int }

//testera:post result = c.n
func (c *counter) value() int { return c.n }
