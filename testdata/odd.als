pred odd[n: Int] { rem[n, 2] = 1 }
